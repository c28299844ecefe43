import pytest

import compsuite
from compsuite.corpora.broadcast import Broadcast
from compsuite.corpora.google import Google, evaluation_pairs, sentence_key
from compsuite.corpora.google_labels import label, nltk_words
from compsuite.corpora.nw import BNC, NW


def splits(corpus):
    return corpus.train(), corpus.dev(), corpus.test()


def check_split_by_document(corpus, sizes):
    assert [len(split) for split in splits(corpus)] == sizes
    documents = [{example.sentence.document.id for example in split} for split in splits(corpus)]
    assert sum(map(len, documents)) == len(set().union(*documents))


def test_demo_is_parsed_varied_and_labelled(demo):
    check_split_by_document(demo, [240, 30, 90])
    sentences = [example.sentence for split in splits(demo) for example in split]
    assert all(sentence.heads.count(-1) == 1 and min(sentence.depths) == 1 for sentence in sentences)
    assert len({sentence.tags for sentence in sentences}) == 360
    assert "model-written" in demo.notes()[0]


def test_nw_has_the_papers_sizes_in_document_order(mirror):
    check_split_by_document(NW(), [953, 63, 603])
    places = [(e.sentence.document.id, int(e.id.rpartition(".")[2])) for e in NW().test()]
    assert places == sorted(places)


def test_broadcast_has_three_references(mirror):
    assert [len(example.references) for example in Broadcast().test()] == [3] * 1370


def test_google_never_trains_on_dev_or_test(mirror):
    corpus = Google()
    train = {sentence_key(" ".join(words)) for words in corpus.training_sentences()}
    learned, dev, test = ({sentence_key(e.sentence.text()) for e in split} for split in splits(corpus))
    assert len(learned) > 27_000
    assert learned <= train
    assert (train & dev, train & test, dev & test) == (set(), set(), set())
    unaligned = len(corpus.training_sentences()) - len(corpus.train())
    assert f"{unaligned} of 27,997 train pairs" in corpus.notes()[0]


def test_the_google_recipe_reproduces_the_published_labels(mirror):
    agreed = [
        example.sentence.kept(label(words, nltk_words(compression)))
        == example.sentence.kept(example.references[0])
        for example, (_, source, compression) in zip(Google().test(), evaluation_pairs())
        if (words := tuple(nltk_words(source))) == example.sentence.words
    ]
    assert len(agreed) > 900
    assert sum(agreed) / len(agreed) > 0.97


@pytest.mark.parametrize(
    ("source", "compression", "expected"),
    [
        ("On Monday, the mill, long idle, shut.", "The mill, shut.", "the mill shut ."),
        ("Orley won 2-1 at home.", "Orley won 2 1.", "Orley won 2-1 ."),
        ("Brask says he will resign today.", "Brask will resign.", "he will resign ."),
        ("Brask said on air he will resign.", "Brask said Brask will resign.", "Brask said he will resign ."),
        ("The mill shut.", "The school opened.", None),
    ],
)
def test_raw_pairs_become_masks(source, compression, expected):
    words = nltk_words(source)
    mask = label(words, nltk_words(compression))
    assert (mask and " ".join(word for word, kept in zip(words, mask) if kept)) == expected


def test_bnc_is_the_whole_written_corpus_and_never_learns_from_nw(mirror, tmp_path):
    examples = BNC().test()
    assert len(examples) == 1629
    assert {example.id for example in NW().train()} < {example.id for example in examples}
    run = compsuite.run(corpora="bnc", systems="lead", parser="none", limit=2)
    assert run.manifest.corpora["bnc"].train_corpus == "google"
    model = compsuite.train("lead", "nw", tmp_path / "model")
    for settings in ({"systems": "lead", "train_corpus": "nw"}, {"systems": f"lead:model={model}"}):
        with pytest.raises(compsuite.CompsuiteError, match="nw's training data holds test sentences of bnc"):
            compsuite.run(corpora="bnc", parser="none", **settings)
