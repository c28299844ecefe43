import subprocess

import pytest

from compsuite import CompsuiteError
from compsuite.reports.paper.figure import paper_figure
from compsuite.reports.paper.layout import FigureLayout
from compsuite.results.manifest import Training
from compsuite.results.merge import join, merge
from tests.reports.runs import HOSTILE, every_kind, make_run


@pytest.fixture(scope="module")
def run():
    run = every_kind(count=6)
    run.sentences["tags"] = [[word[0] for word in words] for words in run.sentences["words"]]
    for size in (10, 20):
        sized = {"net": {"training": Training(data="toy", size=size), "variant": str(size)}}
        part = make_run({"net": 1 / size}, count=6, traits=sized)
        run = join(run, part.changed(lambda frame, size=size: frame.assign(system=f"net@{size}")))
    return merge([run])


def figure(run, kind, *names, **keys):
    systems = [{"name": name, "label": f"Label {number}"} for number, name in enumerate(names)]
    return paper_figure(run, FigureLayout(kind=kind, corpus="toy", systems=systems, **keys))[0]


@pytest.mark.parametrize(
    ("kind", "names", "keys"),
    [
        ("rate", HOSTILE, {"metric": "ngram2_f1"}),
        ("learning", ["net"], {"width": 300}),
        ("profile", ["ilp:backend=native", "ilp:backend=highs"], {"width": "page"}),
        ("errors", ["net@10"], {"metric": "wrong_keeps"}),
    ],
)
def test_a_figure_has_the_labels_and_no_title(run, typeset, kind, names, keys):
    text = subprocess.check_output(["pdftotext", "-", "-"], input=figure(run, kind, *names, **keys)).decode()
    assert (text.count("Label "), "budget" in text) == (len(names), False)


@pytest.mark.parametrize(
    ("kind", "name", "keys", "message"),
    [
        ("rate", "coppy", {}, "Did you mean 'copy'"),
        ("rate", "copy", {"metric": "seconds"}, "cannot show seconds"),
        ("profile", "copy", {}, "no data for a plot of profile"),
        ("errors", "copy", {}, "wrong_drops"),
    ],
)
def test_what_cannot_be_drawn_is_refused(run, kind, name, keys, message):
    with pytest.raises(CompsuiteError, match=message):
        figure(run, kind, name, **keys)
