"""`llm`: ask a chat model for each compression, several requests at a time."""

import asyncio
import json
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

from compsuite.core import progress
from compsuite.core.budget import Budget
from compsuite.core.cache import digest
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError, StopRunError, describe
from compsuite.core.files import replacing
from compsuite.core.options import Count, Within
from compsuite.core.sentence import MAX_CHARS, Example, Sentence
from compsuite.core.text_files import read_text
from compsuite.neural.llm import prompts
from compsuite.neural.llm.clock import polling_interval
from compsuite.neural.llm.keys import Key

if TYPE_CHECKING:
    from compsuite.neural.llm.endpoint import Endpoint

_ENDPOINT_OPTIONS = ("url", "name", "temperature", "max_tokens", "seed", "retries", "timeout")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


@cache
def _endpoint(key: Key, secret: str, **settings: Any) -> "Endpoint":
    """Return this process's client. It stays out of the system, so that the key is never sent to another process."""
    from compsuite.neural.llm.endpoint import Endpoint

    return Endpoint(key=key, **settings)


@dataclass(kw_only=True, eq=False)
class LLM(Compressor):
    """Ask a chat model for each compression."""

    url: str
    """The server's base address, such as `http://localhost:8000/v1`. The sentences are sent there."""
    name: str
    """The model's name on that server."""
    shots: Annotated[int, Within(ge=0, le=1000)] = 0
    """The number of solved examples before each sentence. The seed draws them from the training split."""
    prompt: Path | None = None
    """A text file with `{sentence}` and `{budget}` in it, to replace the built-in prompt."""
    parallel: Annotated[int, Within(ge=1, le=256)] = 8
    """How many requests are sent at a time, for each of `--jobs`."""
    retries: Annotated[int, Within(ge=0, le=100)] = 5
    """How often a request is tried again, after the wait that the server asks for. Unless this is 0, a 429 that
    names no wait is tried for at least a minute."""
    temperature: Annotated[float, Within(ge=0, le=2)] | None = None
    """By default it is 0, if the model takes that. With no shots and no temperature above 0, one run stands for all
    seeds, so give `temperature=1` to a model that always samples."""
    max_tokens: Count | None = None
    """The limit on an answer's length, thinking included."""
    key_from: str | None = None
    """The environment variable that holds the key. Only OpenAI's own address gets `OPENAI_API_KEY` without it."""
    seed: int = 0

    trained_on = "unknown"

    def __post_init__(self) -> None:
        # Options go into every table, so these messages must not repeat what may be a secret.
        address = urlsplit(self.url)
        is_http = address.scheme in ("http", "https") and address.hostname
        if not is_http or "@" in address.netloc or address.query:
            raise CompsuiteError(
                "give llm a url such as http://HOST:PORT/v1, with no password or query in it"
            )
        self._key = Key.for_host(self.url, self.key_from)
        self._template = (
            prompts.TEMPLATE if self.prompt is None else read_text(self.prompt.expanduser()).strip()
        )
        if "{sentence}" not in self._template:
            raise CompsuiteError(
                f"the prompt {self.prompt} has no {{sentence}}; write that where the sentence goes"
            )
        if "{budget}" not in self._template:
            self._template += "\n\n{budget}"
        self.needs = {"train" if self.shots else "no-fit"}
        self.deterministic, self.batch_size = not (self.shots or self.temperature), self.parallel
        self._shots: Sequence[Example] = ()
        self._stop: StopRunError | None = None

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        if len(train) < self.shots:
            raise CompsuiteError(
                f"llm has shots={self.shots}, and there are {len(train)} training sentences; give fewer"
            )
        self._shots = random.Random(self.seed).sample(list(train), self.shots)

    def _endpoint(self) -> "Endpoint":
        options = {name: getattr(self, name) for name in _ENDPOINT_OPTIONS}
        return _endpoint(self._key, self._key.value, **options)

    def warm_up(self) -> None:
        self._endpoint()

    def compress(self, sentence: Sentence, budget: Budget) -> str:
        [result] = self.compress_batch([sentence], [budget])
        if isinstance(result, Exception):
            raise result
        return result

    def compress_batch(
        self, sentences: Sequence[Sentence], budgets: Sequence[Budget]
    ) -> list[str | Exception]:
        async def together() -> list[str | Exception]:
            tasks = [asyncio.create_task(self._compress(*case)) for case in zip(sentences, budgets)]
            results = asyncio.gather(*tasks)
            try:
                while not (await asyncio.wait([results], timeout=polling_interval(self.timeout)))[0]:
                    progress.waiting()  # each request has a time limit of its own
                return results.result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

        if self._stop:  # on a cluster, a worker may be given its next batch before the run has ended
            raise self._stop
        return _loop().run_until_complete(together())

    async def _compress(self, sentence: Sentence, budget: Budget) -> str | Exception:
        try:
            return await self._answer(sentence, budget)
        except StopRunError as error:
            self._stop = error
            raise
        except (CompsuiteError, TimeoutError) as error:
            return error
        except Exception as error:
            return CompsuiteError(f"the request failed: {self._key.redact_error(describe(error))[:300]}")

    async def _answer(self, sentence: Sentence, budget: Budget) -> str:
        messages = prompts.messages(self._template, self._shots, sentence, budget)
        request = digest(self.url, self.name, self.temperature, self.max_tokens, self.seed, messages)
        # Each answer is kept as it arrives, so a kill in the middle of a batch repeats none.
        kept = self.cache and self.cache / f"llm-{request}.json"
        with suppress(OSError, TypeError, ValueError):
            if kept:
                return prompts.compression_in(json.loads(kept.read_bytes()), sentence)
        answer = await self._endpoint().ask(messages)
        if not (found := prompts.compression_in(answer, sentence)) or len(found) > MAX_CHARS:
            raise CompsuiteError(
                "the model's answer was too long" if found else "the model's answer was empty"
            )
        if kept:
            with suppress(CompsuiteError), replacing(kept) as scratch:
                scratch.write_text(json.dumps(answer), encoding="utf-8")
        return found
