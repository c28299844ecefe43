"""One model at an OpenAI-compatible address: what it accepts, when to ask again, and when to give up."""

import asyncio
import logging
import random
import re
from dataclasses import dataclass
from typing import Any

import openai
from pydantic import ValidationError

from compsuite.core.errors import CompsuiteError, StopRunError, describe
from compsuite.core.http import LONGEST_WAIT, asked_wait
from compsuite.neural.llm.clock import Clock
from compsuite.neural.llm.keys import Key
from compsuite.neural.llm.replies import Completion

Messages = list[dict[str, str]]
Parameters = dict[str, Any]
_CONNECT_SECONDS, _FIRST_PAUSE, _LONGEST_PAUSE, _MOST_QUOTED = 10, 0.5, 30, 300
# Most quotas are by the minute, so a 429 that names no time is tried again for at least this many seconds.
_QUOTA_SECONDS = 60
_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"(\d+)(?:\.\d*)?s"')
_HARMLESS = [{"role": "user", "content": "Answer with the word OK."}]


class _RejectedError(CompsuiteError):
    """A fault that may be the sentence's, or may be that of every request."""


def _asked_wait(error: openai.APIStatusError) -> float | None:
    """Return the seconds that a server asks us to wait. Gemini gives them in the body, and rounds them down."""
    delay = _RETRY_DELAY.search(error.response.text)
    return float(delay[1]) + 1 if delay else asked_wait(error.response.headers)


@dataclass(kw_only=True, eq=False)
class Endpoint:
    """A client for one model. It retries passing faults, and drops parameters that the server refuses."""

    url: str
    name: str
    key: Key
    temperature: float | None
    max_tokens: int | None
    seed: int
    retries: int
    timeout: float

    def __post_init__(self) -> None:
        self._clock = Clock(self.url)
        self._parameters: Parameters = {"temperature": self.temperature or 0.0, "seed": self.seed}
        if self.max_tokens:
            self._parameters["max_tokens"] = self.max_tokens
        self._answers = 0
        self._check: asyncio.Task[None] | None = None
        self._completions: Any = openai.AsyncOpenAI(
            base_url=self.url,
            api_key=self.key.value or "none",
            default_headers={"Authorization": f"Bearer {self.key.value or 'none'}"},
            max_retries=0,  # the client would also repeat a request whose quota is spent
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"request": [self._strip_headers]}),
        ).chat.completions.with_raw_response

    async def _strip_headers(self, request: Any) -> None:
        for header in [name for name in request.headers if not self.key.may_send(name, str(request.url))]:
            del request.headers[header]

    async def ask(self, messages: Messages) -> str:
        """Return the model's answer. A fault that every request would meet raises `StopRunError`."""
        try:
            completion = await self._with_retries(messages)
        except _RejectedError as error:
            await self._stop_if_all_would_fail()
            raise CompsuiteError(str(error)) from None
        try:
            return self.key.redact_answer(completion.text())
        except CompsuiteError as error:
            raise CompsuiteError(self._quoted(describe(error))) from None

    async def _with_retries(self, messages: Messages) -> Completion:
        failures, waited = 0, 0.0
        while True:
            answers, wait = self._answers, None
            try:
                return await self._request(messages)
            except openai.APIConnectionError as error:
                if not self._answers or failures >= self.retries:
                    await self._stop_if_all_would_fail()
                fault, busy = self._describe(error), False
            except openai.APIStatusError as error:
                fault, busy = self._describe(error), error.status_code == 429
                wait = _asked_wait(error)
            if wait and wait > LONGEST_WAIT:
                raise StopRunError(
                    f"{fault}; it asks for a wait of {wait:.0f} s, so run the command again then"
                )
            quota_may_renew = self.retries > 0 and busy and wait is None and waited < _QUOTA_SECONDS
            if failures >= self.retries and not quota_may_renew:
                raise CompsuiteError(fault)
            if wait is None:
                wait = min(_LONGEST_PAUSE, _FIRST_PAUSE * 2**failures) * random.uniform(0.75, 1)
            await asyncio.sleep(wait)
            waited += wait
            # A server that answers our other requests meanwhile is only making this one queue.
            if not (busy and self._answers > answers):
                failures += 1

    async def _request(self, messages: Messages) -> Completion:
        """Send one request. If the server refuses a parameter, send it again without, and remember that."""
        parameters = self._parameters
        while True:
            try:
                request = self._completions.create(model=self.name, messages=messages, **parameters)
                reply = await self._clock.limited(request, self.timeout)
                completion = Completion.model_validate_json(reply.content)
            except ValidationError:
                raise _RejectedError(
                    f"the reply was not a chat completion ({self._quoted(reply.text)})"
                ) from None
            except openai.APIStatusError as error:
                if (changed := self._changed(parameters, error)) is None:
                    self._raise_unless_retryable(error)
                    raise
                parameters = changed
            else:
                if "temperature" in self._parameters.keys() - parameters.keys():
                    logging.getLogger("compsuite").warning(
                        f"{self.name} refuses a temperature of 0, so it samples at its own; "
                        "give temperature=1 for a run with each seed"
                    )
                self._parameters, self._answers = parameters, self._answers + 1
                return completion

    def _changed(self, parameters: Parameters, error: openai.APIStatusError) -> Parameters | None:
        """Return the parameters without the one that the server refuses, unless the user asked for it."""
        if error.status_code not in (400, 422):
            return None
        named = set(re.findall(r"\w+", f"{error.param} {error.message}"))
        changed = dict(parameters)
        if "max_tokens" in parameters and "max_completion_tokens" in named:
            changed["max_completion_tokens"] = changed.pop("max_tokens")
        elif "seed" in named & parameters.keys():
            del changed["seed"]
        elif "temperature" in named and self.temperature is None:
            changed.pop("temperature", None)
        return None if changed == parameters else changed

    def _raise_unless_retryable(self, error: openai.APIStatusError) -> None:
        status = error.status_code
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            raise StopRunError(f"{self._describe(error)}; add credit, and run the command again") from None
        if status == 401:
            raise StopRunError(self._describe(error)) from None
        if status == 404:
            raise StopRunError(
                f"{self._describe(error)}; check name=, and url=, which often ends in /v1"
            ) from None
        if status < 500 and status not in (408, 409, 429):
            raise _RejectedError(self._describe(error)) from None

    async def _stop_if_all_would_fail(self) -> None:
        """Send a harmless request, to tell a fault of the settings from one of a sentence, such as its length."""

        async def check() -> None:
            advice = "check llm's options and the server; url= often ends in /v1"
            try:
                await self._request(_HARMLESS)
            except _RejectedError as error:
                raise StopRunError(f"{error}; {advice}") from None
            except openai.APIConnectionError as error:
                raise StopRunError(f"{self._describe(error)}; {advice}") from None
            except (openai.APIStatusError, TimeoutError):
                pass

        if self._check is None or self._check.done():
            self._check = asyncio.create_task(check())
        await self._check

    def _describe(self, error: openai.APIError) -> str:
        if not isinstance(error, openai.APIStatusError):
            return f"no connection to {self.url} ({self._quoted(describe(error.__cause__ or error))})"
        if error.status_code in (401, 403):  # the server's own words often quote a part of the key
            return f"the server refused access ({error.status_code}); {self.key.advice}"
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        status = " ".join(dict.fromkeys(str(each) for each in (error.status_code, error.code) if each))
        return f"the server answered {self._quoted(f'{status}: {said}')}"

    def _quoted(self, text: str) -> str:
        return self.key.redact_error(" ".join(text.split()[:_MOST_QUOTED]))[:_MOST_QUOTED]
