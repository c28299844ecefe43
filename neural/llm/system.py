"""`llm`: ask a chat model for each compression, several requests at a time."""

import asyncio
import json
import os
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from compsuite.core.budget import Budget
from compsuite.core.cache import digest
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.files import replacing
from compsuite.core.options import Count, Within
from compsuite.core.sentence import MAX_CHARS, Example, Sentence
from compsuite.core.text_files import read_text
from compsuite.neural.llm import prompts

_LEAST_SECRET = 8  # a shorter key, such as "none" for a local server, would be blanked out of ordinary words


@cache
def _loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


@cache
def _client(url: str, key: str, retries: int) -> Any:
    """Kept out of the system itself, so that the key is never sent to another process with it."""
    import openai

    return openai.AsyncOpenAI(base_url=url, api_key=key or "none", max_retries=retries).chat.completions


@dataclass(kw_only=True, eq=False)
class LLM(Compressor):
    """`name` is the model's. The key is read from the environment variable that `key_from` names."""

    url: str
    name: str
    shots: Annotated[int, Within(ge=0, le=1000)] = 0
    prompt: Path | None = None
    parallel: Annotated[int, Within(ge=1, le=256)] = 8
    retries: Annotated[int, Within(ge=0, le=100)] = 5
    temperature: Annotated[float, Within(ge=0, le=2)] = 0.0
    max_tokens: Count | None = None
    key_from: str = "OPENAI_API_KEY"
    seed: int = 0

    def __post_init__(self) -> None:
        # Options go into every table, so these messages must not repeat what may be a secret.
        address = urlsplit(self.url)
        if (
            address.scheme not in ("http", "https")
            or not address.hostname
            or "@" in address.netloc
            or address.query
        ):
            raise CompsuiteError(
                "give llm a url such as http://HOST:PORT/v1, with no password or query in it"
            )
        if self.key_from != LLM.key_from and self.key_from not in os.environ:
            raise CompsuiteError("llm's key_from must be the name of an environment variable that is set")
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
        self._answered, self._refusal = False, ""

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        if len(train) < self.shots:
            raise CompsuiteError(
                f"llm has shots={self.shots}, and there are {len(train)} training sentences; give fewer"
            )
        self._shots = random.Random(self.seed).sample(list(train), self.shots)

    @property
    def _key(self) -> str:
        return os.environ.get(self.key_from, "").strip()

    def warm_up(self) -> None:
        _client(self.url, self._key, self.retries)

    def compress(self, sentence: Sentence, budget: Budget) -> str:
        [result] = self.compress_batch([sentence], [budget])
        if isinstance(result, Exception):
            raise result
        return result

    def compress_batch(
        self, sentences: Sequence[Sentence], budgets: Sequence[Budget]
    ) -> list[str | Exception]:
        async def together() -> list[Any]:
            return await asyncio.gather(*map(self._compress, sentences, budgets), return_exceptions=True)

        return _loop().run_until_complete(together())

    async def _compress(self, sentence: Sentence, budget: Budget) -> str:
        request: dict[str, Any] = {"model": self.name, "temperature": self.temperature}
        request |= {"max_tokens": self.max_tokens} if self.max_tokens else {}
        request["messages"] = prompts.messages(self._template, self._shots, sentence, budget)
        # Each answer is kept as it arrives, so a kill in the middle of a batch repeats none.
        kept = self.cache and self.cache / f"llm-{digest(self.url, request, self.seed)}.json"
        with suppress(OSError, ValueError):
            if kept:
                return prompts.compression_in(json.loads(kept.read_bytes()), sentence)
        answer = await self._ask(request)
        if not (found := prompts.compression_in(answer, sentence)) or len(found) > MAX_CHARS:
            raise CompsuiteError(
                "the model's answer was too long" if found else "the model's answer was empty"
            )
        if kept:
            with suppress(CompsuiteError), replacing(kept) as scratch:
                scratch.write_text(json.dumps(answer), encoding="utf-8")
        return found

    async def _ask(self, request: dict[str, Any]) -> str:
        import openai

        if (
            self._refusal and not self._answered
        ):  # the address, the name or the key is wrong, for every sentence
            raise CompsuiteError(self._refusal)
        try:
            reply = await asyncio.wait_for(
                _client(self.url, self._key, self.retries).create(**request), self.timeout
            )
            [choice, *_] = reply.choices
            text, reason = choice.message.content or "", choice.finish_reason
        except TimeoutError:
            raise TimeoutError(f"no answer in {self.timeout:g} s; raise --timeout") from None
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            # The server's own words often quote a part of the key.
            self._refusal = (
                f"the server refused the key ({error.status_code}); set {self.key_from} to one that it takes"
            )
            raise CompsuiteError(self._refusal) from None
        except (openai.APIConnectionError, openai.NotFoundError) as error:
            self._refusal = f"{self._without_key(describe(error))[:300]}; check url= and name="
            raise CompsuiteError(self._refusal) from None
        except (AttributeError, TypeError, ValueError):
            raise CompsuiteError(
                "the reply was not a chat completion; check url=, which often ends in /v1"
            ) from None
        except Exception as error:
            raise CompsuiteError(f"the request failed: {self._without_key(describe(error))[:300]}") from None
        self._answered = True
        if reason in ("length", "content_filter"):
            raise CompsuiteError(
                f"the model's answer was cut off ({reason}); if by its length, raise max_tokens="
            )
        return self._without_key(text)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _LEAST_SECRET else text
