"""`llm`, against a server that each test starts on the loopback address."""

import threading
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

import compsuite
from compsuite import Budget, CompsuiteError, Run, Sentence
from compsuite.neural.llm.prompts import compression_in
from compsuite.systems.specs import SystemSpec
from tests.helpers import write
from tests.processes import WORDS, leftovers, wait_for

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks.chat_server import Reply, serving

KEY = "sk-made-up-for-this-test"


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def test_each_way_that_a_server_can_answer_costs_at_most_its_own_sentence(cli, corpus, tmp_path):
    seen, keys, over = Counter(), set(), threading.Event()

    def answer(request):
        keys.add(request["headers"]["authorization"])
        seen[first := request["sentence"].split()[0]] += 1
        if first == "four":
            over.wait(60)
        return {
            "one": Reply("boats sank") if seen[first] > 2 else Reply("Slow down.", 429),
            "two": Reply("two sank") if seen[first] > 1 else Reply("Oops.", 500),
            "three": Reply(f"Broken for {KEY}.", 500),
            "five": Reply(None),
            "six": Reply("six bo", finish_reason="length"),
            "seven": Reply('Sure! Here it is:\n\n"seven boats"\n\nAnything else?'),
        }.get(first, Reply(f"eight ships {KEY}"))

    with serving(answer) as url:
        flags = ["--corpus", corpus, "--budget", "free", "--timeout", 2, "--out", "run"]
        code, out, error = cli(
            "run", "--system", f"llm:url={url},name=m,retries=2,key_from=OPENAI_API_KEY", *flags
        )
        over.set()
    outputs = Run.load("run").outputs.set_index("id")
    assert (code, keys) == (1, {f"Bearer {KEY}"})
    assert outputs["text"][outputs["error"].isna()].tolist() == [
        "boats sank",
        "two sank",
        "seven boats",
        "eight ships [ key ]",
    ]
    assert seen == dict.fromkeys(WORDS, 1) | {"one": 3, "two": 2, "three": 3}
    for id, cause in {
        "three": "500",
        "four": "no answer in 2 s",
        "five": "was empty",
        "six": "cut off",
    }.items():
        assert cause in outputs["error"][id]
    assert outputs["status"]["four"] == "timeout"
    assert KEY not in out + error
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_killed_in_the_middle_of_a_batch_it_repeats_no_finished_request(start, corpus):
    seen, go = [], threading.Event()

    def answer(request):
        seen.append(first := request["sentence"].split()[0])
        if first == "five":
            go.wait(60)
        return Reply(f"{first} sank")

    with serving(answer) as url:
        system = f"llm:url={url},name=m"
        process = start("run", "--corpus", corpus, "--system", system, "--budget", "free")
        wait_for(lambda: len(list(Path("cache").glob("*/llm-*"))) == 7)
        process.kill()
        wait_for(lambda: not leftovers())
        go.set()
        run = compsuite.run(corpora=corpus, systems=system, budgets="free")
    assert sorted(seen) == sorted([*WORDS, "five"])
    assert list(run.outputs["text"]) == [f"{word} sank" for word in WORDS]


def ask(options, budgets, reply, train=()):
    requests = []
    with serving(lambda request: requests.append(request) or reply) as url:
        system = SystemSpec.parse(f"llm:url={url},name=m,{options}").build()
        system.fit(train, [])
        results = [
            system.compress_batch([Sentence(("Old", "{budget}", "sank"))], [budget])[0] for budget in budgets
        ]
    return requests, results


def test_the_prompt_states_the_budget_and_shots_come_from_train(demo):
    prompt = write(Path("prompt.txt"), "Cut {this}: {sentence}\n")
    budgets = [Budget(2, 2), Budget(0, 2), Budget(0, 3, 9), Budget(0, 3, free=True)]
    requests, results = ask(f"shots=2,prompt={prompt}", budgets, Reply("sank"), demo.train())
    assert results == ["sank"] * 4
    for request, stated in zip(
        requests, ["exactly 2 tokens", "at most 2 tokens", "at most 9 characters", "yourself"]
    ):
        *shots, last = (message["content"] for message in request["messages"])
        assert last.startswith("Cut {this}: Old {budget} sank\n")
        assert (stated in last, len(shots), request["model"]) == (True, 4, "m")
    [shown] = [e for e in demo.train() if e.sentence.text() in shots[0]]
    assert shots[1] == shown.sentence.text(shown.references[0])
    assert f"exactly {shown.gold_length} tokens" in requests[0]["messages"][0]["content"]


def test_a_spent_quota_ends_the_run_at_once_with_no_table(cli):
    requests = []
    reply = Reply("You exceeded your current quota.", 429, fields={"code": "insufficient_quota"})
    with serving(lambda request: requests.append(request) or reply) as url:
        flags = ["--limit", 24, "--budget", "free", "--jobs", 1, "--out", "run"]
        code, out, error = cli("run", "--system", f"llm:url={url},name=m", *flags)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert "429 insufficient_quota: You exceeded" in error
    assert 1 <= len(requests) <= 8
    assert not Path("run").exists()


def test_a_server_that_takes_one_request_at_a_time_fails_no_sentence(corpus):
    """The batch takes longer than the runner would wait for a silent worker."""
    turn = threading.Lock()

    def answer(request):
        with turn:
            time.sleep(0.6)
        return Reply("boats sank")

    with serving(answer) as url:
        run = compsuite.run(corpora=corpus, systems=f"llm:url={url},name=m", budgets="free", timeout=1.5)
    assert list(run.outputs["text"]) == ["boats sank"] * 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("name=m", "needs the option 'url'"),
        (f"name=m,url=http://me:{KEY}@127.0.0.1/v1", "no password"),
        (f"name=m,url=http://127.0.0.1/v1,key_from={KEY}", "name of an environment variable"),
        (f"name=m,url=http://127.0.0.1/v1,key={KEY}", "unknown llm option 'key'"),
    ],
)
def test_there_is_no_default_address_and_no_option_takes_a_key(options, message):
    with pytest.raises(CompsuiteError, match=message) as refusal:
        SystemSpec.parse(f"llm:{options}").build()
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize(
    "answer",
    [
        "{}",
        "Compressed sentence: {}",
        "**Shortened:** {}\n\nI removed the words about the vote and the town hall.",
        'Here is the shortened sentence: "{}" Hope that helps!',
        "```text\n{}\n```",
        "<think>Drop 'after a long vote'. Ann said: the hall will close soon.</think>\n\n{}",
        "Original: After a long vote, Ann said: the hall will close soon.\nShort: **{}**",
        "{} (6 tokens)",
        "Compression: {}\nRemoved words: After a long vote , soon the hall will",
        "First try: After a vote, Ann said: the hall will close soon.\nToo long.\nFinal answer: {}",
        "Of course.\n\n- {}\n\n(6 tokens)",
    ],
)
@pytest.mark.parametrize("wanted", ["Ann said: the hall will close.", "The hall will shut."])
def test_the_compression_is_found_among_chatter(answer, wanted):
    source = "After a long vote , Ann said : the hall will close soon ."
    assert compression_in(answer.format(wanted), Sentence(source.split())) == wanted
