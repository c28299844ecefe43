import gzip
import json

import pytest

from compsuite import CompsuiteError
from compsuite.core import text_files as text_module
from compsuite.corpora.files import FileCorpus
from tests.helpers import write

ROWS = [
    ("007", "NA", "NA"),
    ("NA", "None", "None"),
    ("3", '" Yes , we won " , she said ; twice .', '" Yes , we won " .'),
    ("4", "Мэр открыл новый мост .", "Мэр открыл мост ."),
    ("5", "# 1 fell 0 to 1 .", "# 1 fell ."),
]
MASKS = ["1", "1", "111111000001", "11011", "1110001"]


def quote(text):
    return '"' + text.replace('"', '""') + '"'


def table(separator, header="id source compression", quoted=False):
    def cell(text):
        return quote(text) if quoted and set(text) & {'"', separator} else text

    return "".join(separator.join(map(cell, row)) + "\n" for row in [header.split(), *ROWS])


def blocks(line, head):
    return "".join(
        head.format(id=id, reference=reference)
        + "".join(
            line.format(n=n, word=word, cell=quote(word), bit=bit, head=n - 1)
            for n, (word, bit) in enumerate(zip(source.split(), bits), 1)
        )
        + "\n"
        for (id, source, reference), bits in zip(ROWS, MASKS)
    )


def jsonl(make):
    return "".join(json.dumps(make(*row, bits)) + "\n" for row, bits in zip(ROWS, MASKS))


FORMS = {
    "clean.tsv": table("\t"),
    "excel.tsv": table("\t", quoted=True),
    "upper.CSV": table(",", "ID Original COMPRESSED", quoted=True),
    "semicolons.csv": table(";", "Id Sentence Reference", quoted=True),
    "titled.csv": "My corpus, v2;;\n;;\n"
    + table(";", "id text summaries", quoted=True).replace("\n", "\n;;\n"),
    "titled.txt": "Sentences for May\n\n" + table("\t"),
    "texts.jsonl": jsonl(
        lambda id, source, reference, _: {"ID": id, "Text": source, "Summaries": [reference]}
    ),
    "words.jsonl": jsonl(
        lambda id, source, _, bits: {"id": id, "source": source.split(), "reference": list(map(int, bits))}
    ),
    "labels.txt": blocks("{word} {bit}\n", "# id = {id}\n"),
    "labels.tsv": "Labelled in May\n\nToken\tLabel\n" + blocks("{word}\t{bit}\n", "# id = {id}\n"),
    "labels.csv": "Note;Keep;Word\n" + blocks("x;{bit}.0;{cell}\n", "# id = {id}\n"),
    "commas.csv": blocks("{word},{bit}\n", "# id = {id}\n"),
    "misc.conllu": blocks("{n}\t{word}\t_\tNOUN\t_\t_\t{head}\tdep\t_\tKeep={bit}\n", "# sent_id = {id}\n"),
    "comments.conllu": blocks(
        "{n}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_\n", "# sent_id = {id}\n# Compression = {reference}\n"
    ),
}
SAVES = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "empty rows": lambda text: ("\n" + text + "\n\n").encode(),
    "no last line ending": lambda text: text.rstrip("\n").encode(),
}


def read(path):
    return [
        (e.id, " ".join(e.sentence.words), *(" ".join(e.sentence.kept(mask)) for mask in e.references))
        for e in FileCorpus(path).test()
    ]


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", FORMS)
def test_every_form_equals_its_clean_twin(tmp_path, name, save):
    (tmp_path / name).write_bytes(SAVES[save](FORMS[name]))
    assert read(tmp_path / name) == ROWS


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    "names", [("test.src", "test.ref"), ("Source.txt", "Reference.txt"), ("input.txt", "gold.1.comp")]
)
def test_parallel_files_equal_their_clean_twin(tmp_path, names, save):
    for column, name in enumerate(names, 1):
        (tmp_path / name).write_bytes(SAVES[save]("".join(row[column] + "\n" for row in ROWS)))
    assert (
        read(tmp_path) == read(tmp_path / names[0]) == [(str(n), *row[1:]) for n, row in enumerate(ROWS, 1)]
    )


@pytest.mark.parametrize(
    "files",
    [
        {"test.tsv": "source\tReference 1\treference_2\treference3\na b c\ta b\tb c\t\n"},
        {"test.csv": "text,summaries\na b c,\"['a b', 'b c']\"\n"},
        {"test.jsonl": '{"text": "a b c", "summaries": ["a b", [0, 1, 1]]}'},
        {"test.csv": "text,Compression,Compression_B,compression_rate\na b c,a b,b c,0.6\n"},
        {"test.txt": "a keep drop\nb keep keep\nc drop keep\n"},
        {"test.src": "a b c\n", "test.ref0": "a b\n", "test.ref1": "b c\n"},
        {"news.test.orig": "a b c\n", "news.test.simp.0": "a b\n", "news.test.simp.1": "b c\n"},
    ],
)
def test_several_references(tmp_path, files):
    for name, text in files.items():
        write(tmp_path / name, text)
    assert read(tmp_path) == [("1", "a b c", "a b", "b c")]


@pytest.mark.parametrize("name", ["clean.tsv", "upper.CSV", "words.jsonl", "misc.conllu"])
def test_a_gzipped_file_equals_its_plain_twin(tmp_path, name):
    (tmp_path / f"test-{name}.gz").write_bytes(gzip.compress(SAVES["windows"](FORMS[name])))
    assert read(tmp_path) == ROWS


def test_an_empty_line_of_a_reference_file_is_a_missing_reference(tmp_path):
    files = {"test.src": "a b\nc d\ne f\n", "test.ref1": "a\nc\ne\n", "test.ref2": "\nd\n\n"}
    for name, text in files.items():
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode()))
    assert read(tmp_path) == [("1", "a b", "a"), ("2", "c d", "c", "d"), ("3", "e f", "e")]


def test_raw_text_is_tokenised_and_keeps_its_spacing(tmp_path):
    text = "text\treference\nToday, the mayor didn't go (again).\tThe mayor didn't go.\n"
    corpus = FileCorpus(write(tmp_path / "raw.tsv", text))
    [example] = corpus.test()
    assert example.sentence.words[:6] == ("Today", ",", "the", "mayor", "did", "n't")
    assert example.sentence.text(example.references[0]) == "the mayor didn't go."
    assert "raw text" in corpus.notes()[0]
    assert "letter case" in corpus.notes()[1]


def test_a_plain_tsv_keeps_a_sentences_own_quotes(tmp_path):
    path = write(tmp_path / "c.tsv", 'text\treference\n" We won big . "\t" We won . "\n')
    assert read(path) == [("1", '" We won big . "', '" We won . "')]


def test_a_folder_is_a_whole_corpus(tmp_path):
    write(tmp_path / "Train.tsv", "text\treference\tdoc\na b\ta\tx\nc d\tc\tx\n")
    write(tmp_path / "valid.jsonl", '{"text": "e f", "reference": "e"}')
    write(tmp_path / "test.source", "g h\n")
    write(tmp_path / "test.target", "g\n")
    corpus = FileCorpus(tmp_path)
    assert [len(split) for split in (corpus.train(), corpus.dev(), corpus.test())] == [2, 1, 1]
    assert corpus.train()[0].sentence.document.sentences == (("a", "b"), ("c", "d"))


def test_conllu_brings_its_parse(tmp_path):
    [*_, last] = FileCorpus(write(tmp_path / "c.conllu", FORMS["misc.conllu"])).test()
    assert (last.sentence.depths, last.sentence.tags[0]) == ((1, 2, 3, 4, 5, 6, 7), "NN")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        (
            "c.tsv",
            b"Title\n\ntext\treference\na b\ta\n\na b\tb a\na b\tz\n",
            "line 6, line 7: a reference is not a deletion",
        ),
        ("c.jsonl", b'\n{"text": "a b", "reference": "z"}', "line 2: a reference is not a deletion"),
        ("c.tsv", b"text\treference\na b\t\n", "line 2: there is no reference"),
        ("c.tsv", b"id\ttext\treference\n1\ta b\ta\n1\tc d\tc\n", "line 3: the id '1' is used twice"),
        ("c.tsv", b"long\tshort\na b\ta\n", "no source and reference among 'long', 'short'"),
        ("c.tsv", b"text\tsentence\treference\n", "both 'text' and 'sentence'"),
        ("c.tsv", b"text\tcompression\treference\n", "both 'compression' and 'reference'"),
        ("c.csv", b"text,reference\na , b,a\n", "line 2: 3 cells under 2 names"),
        ("c.csv", b'text,reference\n"a b,a\nc d,c\n', "line 2"),
        ("c.tsv", "text\treference\ncafé\tcafé\n".encode("cp1252"), "line 2: not UTF-8"),
        ("c.tsv", "text\treference\n".encode("utf-16"), "save the file as UTF-8"),
        (
            "c.tsv",
            b"text\treference\n" + b"a " * 501 + b"\ta\n",
            "line 2: a sentence must have 1 to 500 tokens",
        ),
        ("c.tsv", b"", "no sentences"),
        ("c.tsv", b"text\treference\nI did not go .\tI didn't .\n", "the first has .didn't"),
        ("c.tsv", b"text\treference\n\ta\n", "line 2: the source is empty"),
        ("c.jsonl", b'{"text": "a b", "reference": [1]}', "line 1: a mask needs one value for each"),
        ("c.jsonl", b'{"text": "a \\ud800", "reference": "a"}', "line 1: not a JSON object"),
        ("c.txt", b"a 1\nb 0\nc maybe\n", "line 3: not a token and a label"),
        ("c.conllu", b"1\ta\t_\tX\t_\t_\t1\tdep\t_\tKeep=1\n", "line 1: the heads"),
        ("c.conllu", b"1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n", "line 1: there is no whole reference"),
        ("c.xlsx", b"PK\3\4\xff", "is an Excel workbook; save its sheet as CSV"),
        ("c.parquet", b"PAR1\xff", "is a Parquet file; convert it with pandas"),
        ("c.tsv.gz", gzip.compress(b"text\treference\n", mtime=0)[:-9], "not a whole gzip file"),
        ("c.src", b"a b\n", "no file of references"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(CompsuiteError, match=message):
        read(tmp_path / name)


def test_parallel_files_must_be_as_long_as_each_other(tmp_path):
    write(tmp_path / "test.ref", "a\n")
    with pytest.raises(CompsuiteError, match=r"has 1 lines of text and .* has 2"):
        read(write(tmp_path / "test.src", "a b\nc d\n"))


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "c.tsv").open("wb") as stream:
        stream.truncate(text_module.MAX_FILE_BYTES + 1)
    with pytest.raises(CompsuiteError, match="limit of 200 MB"):
        read(tmp_path / "c.tsv")


def test_the_limit_is_on_what_a_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(text_module, "MAX_FILE_BYTES", 1000)
    (tmp_path / "c.tsv.gz").write_bytes(gzip.compress(b"a" * 1001))
    with pytest.raises(CompsuiteError, match="over the limit"):
        read(tmp_path / "c.tsv.gz")
