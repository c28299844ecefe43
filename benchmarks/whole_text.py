"""`compress --whole`: how well it cuts ten articles to a third of their words, and how its time grows.

    python -m benchmarks.whole_text [--show]

The articles are model-written. Their shortened sentences are labelled as in `benchmarks.faithfulness`, and
then read in their places, where one that makes its neighbour mislead counts as untrue. The texts that are
timed are the first five articles, and all ten five times over. It exits 1 if a target is missed.
"""

import sys
import time
from collections.abc import Iterator

import pandas as pd

from benchmarks import harness
from benchmarks.faithfulness import FOLDER, labelled
from compsuite import compress_lines
from compsuite.text.guards.models import small_parser
from compsuite.text.limits import count_words
from compsuite.text.passage import Line
from compsuite.text.pieces import Piece, whole_text
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.sentences import line_tokens, sentences

LEAST_USED, LEAST_TRUE, MOST_GROWTH = 90, 95, 12


def third(text: str) -> Line:
    [line] = compress_lines(text, f"words={count_words(text) // 3}", whole=True)
    return line


def kept_sentences(text: str, line: Line) -> Iterator[tuple[str, str]]:
    for tokens in sentences(
        text, line_tokens(text, small_parser().knows), whole_text([Piece(1, text)]).breaks
    ):
        keep = [any(start <= token.start < end for start, end in line.spans) for token in tokens]
        if any(keep):
            sentence = RawSentence.of(text, tokens)
            yield sentence.text(), sentence.text(keep)


def seconds(text: str) -> float:
    started = time.process_time()
    if error := third(text).error:
        sys.exit(error)
    return time.process_time() - started


def main(show: bool = False) -> bool:
    texts = [file.read_text(encoding="utf-8") for file in sorted((FOLDER / "articles").glob("*.txt"))]
    lines = list(map(third, texts))
    pairs = [pair for text, line in zip(texts, lines) for pair in kept_sentences(text, line)]
    rows = labelled(pd.DataFrame(pairs, columns=["source", "output"]))
    if show:
        print(*(line.text for line in lines), sep="\n\n----\n", end="\n\n")
    used = [100 * count_words(line.text) / (count_words(text) // 3) for text, line in zip(texts, lines)]
    true, shortened = (rows["sentence"] * rows["true"]).sum(), (rows["source"] != rows["output"]).sum()
    print(f"the outputs use {min(used):.1f}% to {max(used):.1f}% of their limits")
    print(f"{true:.0f} of their {len(rows)} sentences are true sentences; {shortened} were shortened")
    short, long = "\n".join(texts[:5]), "\n".join(texts * 5)
    times = [(sum(seconds(short) for _ in range(5)) / 5, seconds(long)) for _ in range(3)]
    brief, lengthy = (sum(each) / len(times) for each in zip(*times))
    print(
        f"{count_words(short):,} words take {brief:.2f} s and {count_words(long):,} take {lengthy:.2f} s, "
        f"or {lengthy / brief:.1f} times as long"
    )
    fills = min(used) >= LEAST_USED and max(used) <= 100
    return fills and 100 * true >= LEAST_TRUE * len(rows) and lengthy <= MOST_GROWTH * brief


if __name__ == "__main__":
    harness.run(main)
