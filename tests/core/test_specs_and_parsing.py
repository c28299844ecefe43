import subprocess
import sys
from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError, Example, Sentence
from compsuite.systems.specs import SystemSpec
from compsuite.tokens.parsing import Parser


class Base(compsuite.Compressor):
    def compress(self, sentence, budget):
        return compsuite.Compression([True] * len(sentence))


def test_options_take_the_type_of_their_annotation_or_default():
    @compsuite.register("typed")
    class Typed(Base):
        def __init__(self, size=3, loud: bool = True, path: Path | None = None, name="x", **options):
            super().__init__(**options)
            self.seen = (size, loud, path, name)

    system = SystemSpec.parse("typed: size=4, loud=False,path=a, b.txt,name=007").build(seed=5)
    assert (system.seen, system.seed) == ((4, False, Path("a, b.txt"), "007"), 5)
    assert SystemSpec.parse("typed:size=0.5").build().seen[0] == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nope", "use one of: copy, lead"),
        ("clarke-lapata:colour=red", "use one of: match_rate, backend, warm_start, seed"),
        ("clarke-lapata:backend=cplex", "use one of: native, viterbi, lagrangian"),
        ("clarke-lapata:constraints=perhaps", "valid boolean"),
        ("clarke-lapata:significance=nan", "finite"),
        ("clarke-lapata:lm=nowhere.arpa", "does not exist"),
        ("td-lambda:discount=2", "discount=2 for td-lambda: .*less than or equal to 1"),
        ("lead:fast", "key=value"),
        ("lead:seed=1,seed=2", "each key once"),
    ],
)
def test_bad_specs_say_what_to_do(text, message):
    with pytest.raises(CompsuiteError, match=message):
        SystemSpec.parse(text).build()


def test_defining_fit_declares_the_need_for_training():
    compsuite.register("plain")(Base)
    compsuite.register("learner")(
        type("Learner", (Base,), {"needs": {"parse"}, "fit": lambda self, train, dev: None})
    )
    assert SystemSpec("plain").build().needs == set()
    assert SystemSpec("learner").build().needs == {"parse", "train"}


@pytest.mark.parametrize(("declared", "needs"), [({"parse"}, {"parse", "train"}), ({"no-fit"}, {"no-fit"})])
def test_needs_set_by_the_constructor_still_get_a_fit_unless_they_say_no(declared, needs):
    @compsuite.register("learner")
    class Learner(Base):
        def __init__(self):
            self.needs = declared

        def fit(self, train, dev): ...

    assert SystemSpec("learner").build().needs == needs


def test_registration_refuses_built_in_names_and_other_classes():
    with pytest.raises(CompsuiteError, match="built-in"):
        compsuite.register("lead")
    with pytest.raises(CompsuiteError, match="subclass"):
        compsuite.register("mine")(dict)


def test_parsing_keeps_the_tokens_has_one_root_and_is_cached(parser, monkeypatch):
    words = ("The", "mill", "shut", ".", "Nobody", "was", "well-paid", ".")
    examples = [Example("1", Sentence(words), ((True,) * 8,))]
    [first] = parser.parse(examples)
    assert first.sentence.words == words
    assert first.sentence.heads.count(-1) == 1
    assert first.sentence.tags[:2] == ("DT", "NN")
    monkeypatch.delattr("compsuite.tokens.parsing._load")
    assert Parser().parse(examples) == [first]


def test_a_parser_can_be_a_path(parser, demo):
    [folder] = Path(pytest.importorskip(parser.name).__file__).parent.glob(f"{parser.name}-*")
    example = demo.test()[0]
    bare = Example(example.id, Sentence(example.sentence.words), example.references)
    assert Parser(str(folder)).parse([bare])[0].sentence.heads == parser.parse([bare])[0].sentence.heads


@pytest.mark.parametrize(
    "call", ["import compsuite", "from compsuite.cli.app import app; app(['--help'], standalone_mode=False)"]
)
def test_start_up_loads_no_heavy_library(call):
    heavy = {"torch", "spacy", "numba", "pulp", "ortools", "scipy", "pandas"}
    code = f"import sys; {call}; sys.exit(sorted(sys.modules.keys() & {heavy}) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
