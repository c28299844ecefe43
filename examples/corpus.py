"""A corpus in a format of its own: deleted words are in capitals. The sentences are model-written.

compsuite run --plugin examples/corpus.py --corpus capitals --system lead
"""

import compsuite

LINES = [
    "the OLD bridge reopened ON FRIDAY after repairs .",
    "AS EXPECTED the council raised parking fees AGAIN .",
    "two hikers were rescued FROM THE RIDGE overnight .",
]


@compsuite.register_corpus("capitals")
class Capitals(compsuite.Corpus):
    """Three sentences, for testing only."""

    def test(self) -> list[compsuite.Example]:
        return [
            compsuite.Example(
                id=str(number),
                sentence=compsuite.Sentence(tuple(line.lower().split())),
                references=(tuple(not word.isupper() for word in line.split()),),
            )
            for number, line in enumerate(LINES, 1)
        ]
