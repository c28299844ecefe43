"""Files as public corpora have them."""

import json

import pytest

import compsuite
from compsuite import CompsuiteError
from tests.helpers import write


def read(tmp_path, files, **options):
    """Each sentence's tokens and those of its references, with a bar between tokens."""
    [first, *_] = [write(tmp_path / name, text) for name, text in files.items()]
    return [
        ["|".join(words) for words in (e.sentence.words, *map(e.sentence.kept, e.references))]
        for e in compsuite.load_corpus(first, **options)
    ]


def pairs(*rows):
    return {
        "c.tsv": "source\treference\n" + "".join(f"{source}\t{reference}\n" for source, reference in rows)
    }


@pytest.mark.parametrize(
    "files",
    [
        {
            "c.jsonl": json.dumps(
                {"source": "Our tall gate fell .", "reference": ["Our", "gate", "fell", "."]}
            )
        },
        {
            "c.jsonl": json.dumps(
                {"source": "Our tall gate fell .", "references": [["Our", "gate", "fell", "."]]}
            )
        },
        {"c.jsonl": json.dumps({"source": "Our tall gate fell .", "reference": "1 0 1 1 1"})},
        pairs(("Our tall gate fell .", "['Our', 'gate', 'fell', '.']")),
        pairs(("['Our', 'tall', 'gate', 'fell', '.']", "[1, 0, 1, 1, 1]")),
        pairs(("Our tall gate fell.", "1 0 1 1 1")),
        pairs(("Our tall gate fell .", "Our gate fell .\r\r")),
        {"test.src": "Our tall gate fell .\n", "test.ref": "1 0 1 1 1\n"},
        {"test.src": "Our tall gate fell .\r", "test.ref": "True,False,True,True,True\r"},
    ],
)
def test_word_lists_masks_and_stray_returns_give_one_whole_reference(tmp_path, files):
    assert read(tmp_path, files) == [["Our|tall|gate|fell|.", "Our|gate|fell|."]]


def test_single_words_are_several_references_where_other_rows_list_whole_ones(tmp_path):
    rows = [{"text": "Go now !", "summaries": ["Go", "now"]}, {"text": "Sit here .", "summaries": ["Sit ."]}]
    found = read(tmp_path, {"c.jsonl": "\n".join(map(json.dumps, rows))})
    assert found == [["Go|now|!", "Go", "now"], ["Sit|here|.", "Sit|."]]


def test_masks_that_count_the_stretches_between_spaces_keep_those_as_tokens(tmp_path):
    assert read(tmp_path, pairs(("Our gate, sadly, fell.", "1 1 0 1"))) == [
        ["Our|gate,|sadly,|fell.", "Our|gate,|fell."]
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [
                ("We chose a tent, the Type C.", "We chose a tent."),
                ("Snow fell near Troy, Ala.", "Snow fell."),
            ],
            [
                ["We|chose|a|tent|,|the|Type|C|.", "We|chose|a|tent|."],
                ["Snow|fell|near|Troy|,|Ala|.", "Snow|fell|."],
            ],
        ),
        (
            [("Ice , thin , broke at dawn.", "Ice broke."), ("Owls, we hear , left !", "Owls left !")],
            [["Ice|,|thin|,|broke|at|dawn|.", "Ice|broke|."], ["Owls|,|we|hear|,|left|!", "Owls|left|!"]],
        ),
        (
            [
                ("Rents doubled by 2031.", "Rents doubled."),
                ("Fares rose 8%.", "Fares rose."),
                ("It sank (twice).", "It sank."),
            ],
            [
                ["Rents|doubled|by|2031|.", "Rents|doubled|."],
                ["Fares|rose|8|%|.", "Fares|rose|."],
                ["It|sank|(|twice|)|.", "It|sank|."],
            ],
        ),
        (
            [("Snow fell near Troy, Ala.", "Snow fell near Ala.")],
            [["Snow|fell|near|Troy|,|Ala.", "Snow|fell|near|Ala."]],
        ),
    ],
)
def test_a_closing_stop_is_a_token_of_its_own_wherever_a_reference_needs_that(tmp_path, rows, expected):
    assert read(tmp_path, pairs(*rows)) == expected


@pytest.mark.parametrize(
    ("first", "hint"),
    [
        ("fell gate .", "moves or repeats words"),
        ("gate gate .", "moves or repeats words"),
        ("The wall fell .", "has 'The'\\)"),
        ("all gate .", "has 'all', which its source's spacing"),
    ],
)
def test_the_hint_is_true_of_the_first_line_named(tmp_path, first, hint):
    with pytest.raises(CompsuiteError, match=f"line 2, line 3: .*the first {hint}.*--skip-bad"):
        read(
            tmp_path,
            pairs(("Our tall gate fell .", first), ("A dog ran .", "A horse ran ."), ("It is .", "It .")),
        )


def test_a_multiword_token_prints_as_it_was_written(tmp_path):
    rows = [
        "1-2 Joe's _",
        "1 Joe _",
        "2 's _",
        "3 dog _",
        "4-5 won't SpaceAfter=No",
        "4 wo _",
        "5 n't _",
        "6 . _",
    ]
    rows += ["7-8 au _", "7 à _", "8 le _"]
    lines = ["\t".join([id, form, *"_" * 7, misc]) for id, form, misc in map(str.split, rows)]
    [example] = compsuite.load_corpus(
        write(tmp_path / "c.conllu", "\n".join(["# compression = Joe's dog.", *lines]))
    )
    assert example.sentence.text() == "Joe's dog won't. au"
    assert example.references[0] == (True, True, True, False, False, True, False, False)


@pytest.mark.parametrize(
    "files",
    [
        {"c.csv": "Title\nText,Original,Short One,summary,headline\nx,a b c,a c,z,b c\n"},
        {
            "c.jsonl": json.dumps(
                {"text": "x", "original": "a b c", "short_one": "a c", "summary": "z", "headline": "b c"}
            )
        },
    ],
)
def test_columns_can_be_chosen_and_rivals_are_refused_with_the_flag(tmp_path, files):
    chosen = {"source_column": "original", "reference_column": ["short one", "headline"]}
    assert read(tmp_path, files, **chosen) == [["a|b|c", "a|c", "b|c"]]
    with pytest.raises(
        CompsuiteError, match=r"(?i)both 'text' and 'original' could be the source.*--source-column"
    ):
        read(tmp_path, files)


def test_a_column_that_is_absent_or_cannot_apply_is_refused(tmp_path):
    with pytest.raises(
        CompsuiteError, match=r"no column 'lung'; choose among 'long', 'short'. Did you mean 'long'"
    ):
        read(tmp_path, {"c.csv": "long,short\na b,a\n"}, source_column="lung", reference_column="short")
    with pytest.raises(CompsuiteError, match="--source-column and --reference-column"):
        read(tmp_path, {"c.csv": "long,short\na b,a\n"})
    with pytest.raises(CompsuiteError, match="no named columns"):
        read(tmp_path, {"a.src": "a b\n", "a.ref": "a\n"}, source_column="text")
    with pytest.raises(CompsuiteError, match="for your own files"):
        compsuite.load_corpus("demo", skip_bad=True)


def test_a_quotation_that_spans_rows_of_a_tsv_does_not_join_them(tmp_path):
    rows = [('" We lost , she said .', "We lost ."), ('So it goes . "', "it goes .")]
    assert read(tmp_path, pairs(*rows)) == [
        ['"|We|lost|,|she|said|.', "We|lost|."],
        ['So|it|goes|.|"', "it|goes|."],
    ]
