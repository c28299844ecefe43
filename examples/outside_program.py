"""An adapter for a program in any language. It gets the token limit as an argument and a word on each
line of standard input, and prints the words to keep.

compsuite run --plugin examples/outside_program.py --system "program:command=head -n"
"""

import os
import shlex
import subprocess

import compsuite


@compsuite.register("program")
class Program(compsuite.Compressor):
    """An outside program. It is run afresh each time, since nothing says which files it reads."""

    deterministic = True

    def __init__(self, command: str) -> None:
        # On Windows a backslash parts a path, and must not be read as an escape.
        self.command = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)

    def compress(self, sentence: compsuite.Sentence, budget: compsuite.Budget) -> compsuite.Compression:
        words = "".join(word + "\n" for word in sentence.words)
        call = [*self.command, str(budget.max_tokens)]
        printed = subprocess.run(
            call, input=words, stdout=subprocess.PIPE, encoding="utf-8", check=True
        ).stdout
        keep = compsuite.align(sentence.words, printed.split())
        if keep is None:
            raise ValueError(f"the program printed words that are not a deletion: {printed!r}")
        return compsuite.Compression(keep)
