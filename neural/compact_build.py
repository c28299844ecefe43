"""The command that rebuilds the weights of `compact`: python -m compsuite.neural.compact_build [FILE]"""

from compsuite.neural.compact.build import main

if __name__ == "__main__":
    main()
