"""`python -m compsuite` is the `compsuite` command."""

from compsuite.cli import main

if __name__ == "__main__":
    main()
