"""What `llm` sends and how it takes each reply, in this process, against a server on the loopback address."""

import asyncio
import socket
import threading
import time
from unittest import mock

import pytest

from compsuite import Budget, CompsuiteError, Sentence
from compsuite.core.errors import StopRunError
from compsuite.neural.llm.clock import Clock
from compsuite.neural.llm.keys import Key
from compsuite.systems.specs import SystemSpec

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks.chat_server import Reply, serving

KEY = "sk-proj-Qz7Lm2Xw9Rt4Vb8Nc3Kd"
SOURCE = "The ferry left early from the north quay on Monday ."
GOOD, DRAFT = "The ferry left early", "Maybe this:\nThe ferry left early from the north\nToo long."


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for name in ("ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer private\nX-Api-Key: private")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def ask(answer, options="", sources=(SOURCE,), timeout=60, batches=1):
    """The requests that the server got, and the last batch's results or the error that stopped the run."""
    requests = []

    def record(request):
        requests.append(request)
        return answer if isinstance(answer, Reply) else answer(request)

    with serving(record) as url:
        # A port may come round again, and an endpoint remembers what its server refused.
        system = SystemSpec.parse(f"llm:url={url},name=m{time.monotonic_ns()}{options}").build(seed=7)
        system.timeout = timeout
        sentences = [Sentence(source.split()) for source in sources]
        try:
            for _ in range(batches):
                results = system.compress_batch(sentences, [Budget(0, 99, free=True)] * len(sentences))
        except StopRunError as error:
            return requests, error
    return requests, results


def test_another_host_gets_no_key_but_the_one_that_key_from_names(monkeypatch):
    monkeypatch.setenv("MINE", "my-own-key")
    for options, sent in {"": None, ",key_from=MINE": "my-own-key", ",key_from=OPENAI_API_KEY": KEY}.items():
        [request], results = ask(Reply(GOOD), options)
        assert (request["headers"].pop("authorization", None), results) == (sent and f"Bearer {sent}", [GOOD])
        assert KEY not in str(request)
        assert "private" not in str(request)


def test_a_redirect_takes_no_key_to_another_server():
    seen = []
    with serving(lambda request: seen.append(request["headers"]) or Reply(GOOD)) as other:
        moved = Reply("", 307, headers={"Location": f"{other}/chat/completions"})
        assert ask(moved, ",key_from=OPENAI_API_KEY")[1] == [GOOD]
    assert "authorization" not in seen[0]


@pytest.mark.parametrize(
    ("url", "own"),
    [
        ("https://api.openai.com/v1", True),
        ("https://EU.api.openai.com:443/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://myapi.openai.com/v1", False),
        ("https://host.example/api.openai.com", False),
    ],
)
def test_only_openais_own_host_gets_its_key_and_organisation(url, own):
    key = Key.for_host(url, None)
    assert key.value == (KEY if own else "")
    assert [key.may_send(header, url) for header in ("Authorization", "OpenAI-Organization")] == [own, own]


@pytest.mark.parametrize(
    "quote", [KEY, KEY[:17], f"'{KEY[-9:]}'.", f"sk-proj-*****{KEY[-4:]}", f"...{KEY[-4:]}"]
)
def test_no_quoted_part_of_a_key_is_passed_on(quote):
    replies = [Reply(f"Bad key {quote} here", status) for status in (200, 400, 401, 403, 404, 429, 500)]
    for reply in [*replies, Reply(None, fields={"refusal": f"Not with {quote}"})]:
        shown = str(ask(reply, ",retries=0,key_from=OPENAI_API_KEY")[1])
        assert not any(KEY[start : start + 4] in shown for start in range(len(KEY) - 3)), shown


def test_a_word_of_a_made_up_key_stays_in_an_answer(monkeypatch):
    monkeypatch.setenv("MINE", "sk-no-key-required")
    answer = "No key is required for the project"
    assert ask(Reply(answer), ",key_from=MINE", [f"{answer} now"])[1] == [answer]


def refusing(*names):
    """As a reasoning model does, one parameter at a time."""
    messages = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "seed": 'Unknown name "seed": Cannot find field.',
    }
    return lambda request: next(
        (Reply(messages[name], 400) for name in names if request.get(name, 1) != 1), Reply(GOOD)
    )


def parameters(request):
    return {key: request[key] for key in request.keys() - {"model", "messages", "headers", "sentence"}}


@pytest.mark.parametrize(
    ("refused", "sent"),
    [
        ((), {"temperature": 0, "seed": 7, "max_tokens": 200}),
        (("max_tokens", "temperature"), {"seed": 7, "max_completion_tokens": 200}),
        (("seed",), {"temperature": 0, "max_tokens": 200}),
    ],
)
def test_the_defaults_give_way_to_what_a_model_accepts_and_that_is_learned_once(refused, sent, caplog):
    requests, results = ask(refusing(*refused), ",max_tokens=200", batches=2)
    assert (parameters(requests[-1]), results, len(requests)) == (sent, [GOOD], 2 + len(refused))
    assert caplog.text.count("samples at its own") == ("temperature" in refused)


@pytest.mark.parametrize("temperature", [0, 0.5])
def test_a_temperature_that_was_asked_for_is_never_dropped(temperature):
    requests, error = ask(refusing("temperature"), f",temperature={temperature}")
    assert {request["temperature"] for request in requests} == {temperature}
    assert isinstance(error, StopRunError)
    assert "'temperature' does not support" in str(error)


@pytest.mark.parametrize(
    ("reply", "count", "message"),
    [
        (Reply("Spent.", 429, fields={"type": "insufficient_quota"}), 1, "429: Spent.; add credit"),
        (Reply("Pay.", 402), 1, "402: Pay."),
        (
            Reply("Who?", 401),
            1,
            "(401); put its key in an environment variable, and name that with key_from=",
        ),
        (Reply("No such model.", 404), 1, "No such model.; check name="),
        (Reply("Not in your region.", 403), 2, "(403)"),
        (Reply("Your balance is too low.", 400), 2, "balance is too low"),
        (Reply("Tomorrow.", 429, headers={"Retry-After": "86400"}), 1, "a wait of 86400 s"),
        (Reply(7), 2, "not a chat completion"),
    ],
)
def test_a_permanent_error_stops_the_run_with_no_retry(reply, count, message):
    requests, error = ask(reply)
    assert (type(error), len(requests)) == (StopRunError, count)
    assert message in str(error)


def test_an_address_with_no_server_stops_the_run():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        system = SystemSpec.parse(f"llm:url=http://127.0.0.1:{not_listening.getsockname()[1]},name=m").build()
        with pytest.raises(StopRunError, match="no connection to"):
            system.compress(Sentence(SOURCE.split()), Budget(0, 4))


def test_a_rejected_sentence_fails_alone_and_changes_no_parameter():
    def answer(request):
        return Reply(f"Flagged: {text}", 400) if "rose" in (text := request["sentence"]) else Reply(GOOD)

    requests, [error] = ask(answer, sources=["The temperature rose"], batches=2)
    assert (type(error), str(error)) == (
        CompsuiteError,
        "the server answered 400: Flagged: The temperature rose",
    )
    assert all("temperature" in request for request in requests if "rose" not in request["sentence"])


def test_the_wait_that_a_server_asks_for_is_kept_and_is_not_timed():
    times = []

    def answer(request):
        times.append(time.monotonic())
        return Reply("Slow down.", 429, headers={"Retry-After": "1.5"}) if len(times) == 1 else Reply(GOOD)

    assert ask(answer, timeout=1)[1] == [GOOD]
    assert times[1] - times[0] >= 1.5


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each pause between tries, none of which is really waited."""
    asked, sleep = [], asyncio.sleep

    async def skip(seconds):
        if seconds:
            asked.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", skip)
    return asked


def gemini_quota(delay):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}]
    return Reply("You exceeded your current quota.", 429, fields={"details": details}, headers={})


@pytest.mark.parametrize(("delay", "seconds"), [("40s", 41), ("40.83s", 41), ("0s", 1)])
def test_geminis_retry_delay_is_waited(waits, delay, seconds):
    replies = iter([gemini_quota(delay), Reply(GOOD)])
    assert (ask(lambda request: next(replies))[1], waits) == ([GOOD], [seconds])


def test_a_retry_delay_of_hours_stops_the_run(waits):
    assert (type(ask(gemini_quota("36000s"))[1]), waits) == (StopRunError, [])


@pytest.mark.parametrize(
    ("status", "retries", "least", "most"),
    [(429, 5, 60, 90), (429, 1, 60, 90), (429, 0, 0, 0), (503, 5, 11, 16)],
)
def test_only_a_429_that_names_no_time_is_tried_for_a_minute(waits, status, retries, least, most):
    [error] = ask(Reply("Not now.", status, headers={}), f",retries={retries}")[1]
    assert f"{status}: Not now." in str(error)
    assert least <= sum(waits) <= most


def test_a_server_that_turns_away_all_but_one_request_uses_up_no_retries():
    turn = threading.Lock()

    def answer(request):
        if not turn.acquire(blocking=False):
            return Reply("Busy.", 429, headers={"Retry-After": "0.2"})
        time.sleep(0.05)
        turn.release()
        return Reply(GOOD)

    assert ask(answer, ",retries=2", [SOURCE] * 5)[1] == [GOOD] * 5


def test_a_request_is_not_timed_while_those_of_another_worker_are_ahead_of_it():
    async def queue():
        turn, first, second = asyncio.Lock(), Clock("one address"), Clock("one address")

        async def request():
            async with turn:
                return await asyncio.sleep(0.2, "done")

        return await asyncio.gather(*(clock.limited(request(), 0.6) for clock in [*[first] * 5, second]))

    assert asyncio.run(queue()) == ["done"] * 6


@pytest.mark.parametrize(
    "content",
    [
        f"{DRAFT}</think>{GOOD}",
        f"[THINK]{DRAFT}[/THINK]\n{GOOD}",
        f"<reasoning>\n{DRAFT}\n</reasoning>\n{GOOD}",
        f"<Thought>{DRAFT}</Thought><thinking>{DRAFT}</thinking>{GOOD}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{GOOD}",
        [{"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}, {"type": "text", "text": GOOD}],
        [{"type": "reasoning", "text": DRAFT}, *({"type": "text", "text": t} for t in (GOOD[:6], GOOD[6:]))],
    ],
)
def test_thinking_is_never_scored(content):
    assert ask(Reply(content))[1] == [GOOD]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(f"<think>\n{DRAFT}"), "thinking was never closed"),
        (Reply(f"[THINK]{DRAFT}[/THINK][THINK]{DRAFT}"), "thinking was never closed"),
        (Reply(None, fields={"refusal": "I cannot help."}), "the model refused: I cannot help."),
        (Reply([{"type": "refusal", "refusal": "No."}]), "the model refused: No."),
        (Reply(GOOD, finish_reason="abort"), "cut off by the server (abort)"),
    ],
)
def test_a_reply_with_no_answer_fails_its_sentence_with_the_cause(reply, cause):
    [error] = ask(reply)[1]
    assert type(error) is CompsuiteError
    assert cause in str(error)
