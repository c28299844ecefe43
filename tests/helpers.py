"""Small builders that many tests share."""

import textwrap

from compsuite import Sentence


def parsed(text):
    """A sentence from `word/TAG/head/label` items, with heads counted from 1 and 0 for the root."""
    words, tags, heads, deps = zip(*(item.split("/") for item in text.split()))
    return Sentence(words, tags=tags, heads=tuple(int(head) - 1 for head in heads), deps=deps)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def first_words(name, count, members="", top=""):
    """The source of a plug-in that keeps the first `count` words. `members` go in its class, and `top` above it."""
    return f"""import compsuite
{top}
@compsuite.register("{name}")
class FirstWords(compsuite.Compressor):
{textwrap.indent(textwrap.dedent(members), "    ")}
    def compress(self, sentence, budget):
        return " ".join(sentence.words[: {count}])
"""


def means(run, system, slice="all"):
    rows = run.summary[(run.summary["system"] == system) & (run.summary["slice"] == slice)]
    return dict(zip(rows["metric"], rows["mean"]))
