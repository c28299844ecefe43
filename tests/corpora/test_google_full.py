import gzip
import io
import json

import pytest

import compsuite
from compsuite.core.errors import CompsuiteError
from compsuite.corpora import google_full
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google import Google
from compsuite.corpora.google_full import GoogleFull, git_blob_id, read_record, records

REAL_RECORD = "nhittt/Compression-Fi2015/2caae4a4643cfd1366265db17ef6e5c29a39dab6/testdata.json"


def record(subject="Ana", kept=(7, 8), text="Ana left."):
    """`Ana left on 4 May .`, whose date is one node with the head word `May`."""

    def node(*words, head=0):
        return {"word": [{"id": i, "form": w, "tag": t} for i, w, t in words], "head_word_index": head}

    nodes = [
        node((-1, "ROOT", "ROOT")),
        node((8, "left", "VBD")),
        node((7, subject, "NNP")),
        node((9, "on", "IN")),
        node((10, "4", "CD"), (11, "May", "NNP"), head=1),
        node((12, ".", ".")),
    ]
    arcs = [(8, 7, "nsubj"), (-1, 8, "ROOT"), (8, 9, "prep"), (9, 11, "pobj"), (8, 12, "p")]
    return {
        "source_tree": {
            "node": nodes,
            "edge": [{"parent_id": p, "child_id": c, "label": label} for p, c, label in arcs],
            "entity_mention": [{"start": 7, "end": 7, "type": "PER", "is_proper_name_entity": True}],
        },
        "compression_untransformed": {
            "text": text,
            "edge": [{"parent_id": 8, "child_id": id} for id in kept],
        },
    }


def pretty(items):
    return "".join(json.dumps(item, indent=2) + "\n\n" for item in items)


@pytest.fixture
def publish(tmp_path, monkeypatch):
    monkeypatch.setenv("COMPSUITE_MIRROR", str(tmp_path))

    def publish(name, text):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))
        return RemoteFile(name, git_blob_id(tmp_path / name), git_blob_id)

    return publish


def test_a_node_of_several_words_keeps_only_its_head():
    assert read_record(record(kept=(8, 9, 11))) == {
        "words": ["Ana", "left", "on", "4", "May", "."],
        "tags": ["NNP", "VBD", "IN", "CD", "NNP", "."],
        "heads": [1, -1, 1, 2, 2, 1],
        "deps": ["nsubj", "ROOT", "prep", "nummod", "pobj", "p"],
        "entities": ["PER", "", "", "", "", ""],
        "keep": [0, 1, 1, 0, 1, 0],
    }


@pytest.mark.parametrize(
    ("text", "last", "kept"),
    [
        ("Ana left.", ".", 1),
        ("Ana left,", ",", 1),
        ("Ana left", ".", 0),
        ("Ana left.", ",", 0),
        ("Ana left?", "?", 0),
    ],
)
def test_a_closing_mark_is_restored_only_if_it_is_a_stop_or_comma_that_ends_the_compression(text, last, kept):
    own = record(text=text)
    own["source_tree"]["node"][-1]["word"][0]["form"] = last
    assert read_record(own, keep_closing_mark=True)["keep"] == [1, 1, 0, 0, 0, kept]


def test_stray_words_join_the_root_and_a_cycle_is_refused():
    broken = record()
    edges = broken["source_tree"]["edge"]
    edges[2]["parent_id"] = -1
    del edges[0]
    assert read_record(broken)["heads"] == [1, -1, 1, 2, 2, 1]
    edges[1]["parent_id"] = 11
    assert read_record(broken) is None


def test_records_are_streamed_across_chunks(monkeypatch):
    monkeypatch.setattr(google_full, "_CHUNK", 100)
    items = [record(name) for name in ("Ana", "Bo } {", "Çelik")]
    text = pretty(items).replace("\n", "\r\n")
    stream = io.StringIO(text)
    reader = records(stream)
    assert next(reader) == items[0]
    assert stream.tell() < len(text) / 2
    assert list(reader) == items[1:]


def test_the_splits(publish):
    corpus = GoogleFull()
    corpus.held_out = 2
    corpus.evaluation_file = publish("eval", pretty(record(name) for name in "ABCDE"))
    corpus.training_files = [publish(part, pretty(record(name) for name in part)) for part in ("FA", "EG")]
    splits = [corpus.test(), corpus.dev(), corpus.train()]
    assert [[e.sentence.text(e.references[0]) for e in split] for split in splits] == [
        ["A left", "B left"],
        ["D left", "E left"],
        ["F left .", "G left ."],
    ]
    assert all(example.sentence.parsed for split in splits for example in split)
    assert "2 train records" in corpus.notes()[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"corpora": "demo", "train_corpus": "google-full", "systems": "mcdonald"},
        {"corpora": "google-full", "train_corpus": "demo", "systems": "mcdonald"},
        {"corpora": "google-full", "systems": "hisan:model=bundled"},
    ],
)
def test_a_model_never_meets_the_other_scheme_of_relations(publish, monkeypatch, workers, settings):
    monkeypatch.setattr(GoogleFull, "evaluation_file", publish("eval", pretty([record("A")])))
    monkeypatch.setattr(GoogleFull, "training_files", [publish("train", pretty([record("B")]))])
    with pytest.raises(CompsuiteError, match="only google-full has Stanford's"):
        compsuite.run(**settings)


def test_a_changed_or_cut_file_is_refused(publish, tmp_path):
    corpus = GoogleFull()
    corpus.evaluation_file = publish("cut", pretty([record()] * 2)[:-30])
    with pytest.raises(CompsuiteError, match="cut short"):
        corpus.test()
    corpus.evaluation_file = publish("changed", pretty([record("Changed")]))
    (tmp_path / "changed").write_bytes(b"other")
    with pytest.raises(CompsuiteError, match="wrong hash"):
        corpus.test()


def test_the_blob_id_is_gits(tmp_path):
    (tmp_path / "file").write_bytes(b"hello\n")
    assert git_blob_id(tmp_path / "file") == "ce013625030ba8dba906f756967f9e9ca394464a"


def test_the_real_record_is_the_first_test_example(mirror):
    file = RemoteFile(REAL_RECORD, "d8cdf59a0c93f6efb25ff14ad070d4b864b99ade4c8baedd4058c48987ba66c9")
    with file.fetch().open(encoding="utf-8") as stream:
        (row,) = map(read_record, records(stream))
    first = Google().test()[0]
    assert (tuple(row["words"]), tuple(row["keep"])) == (first.sentence.words, first.references[0])
    assert (row["heads"][:5], row["deps"][1]) == ([1, 4, 4, 4, -1], "nsubjpass")
