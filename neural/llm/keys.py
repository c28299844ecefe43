"""Which host may have which key, and keeping a key out of what a server says."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from compsuite.core.errors import CompsuiteError

_PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "host",
    "user-agent",
    "x-stainless-raw-response",  # the client reads this back itself
}
_MASKED = re.compile(r"([\w-]*)(?:\*{3,}|\.{3,}|…)([\w-]*)")
_LEAST_IN_AN_ERROR, _LEAST_IN_AN_ANSWER = 4, 8


def is_openai(url: str) -> bool:
    """Whether this is OpenAI's own host, or one of its regional ones, over HTTPS."""
    address = urlsplit(url)
    return address.scheme == "https" and f".{address.hostname}".endswith(".api.openai.com")


@dataclass(frozen=True)
class Key:
    """The name of the environment variable that holds a key, if there is one. The key itself is never stored."""

    variable: str | None

    @classmethod
    def for_host(cls, url: str, key_from: str | None) -> "Key":
        # What was typed may be the key itself, so it is not repeated.
        if key_from is not None and key_from not in os.environ:
            raise CompsuiteError("llm's key_from must be the name of an environment variable that is set")
        key = cls(key_from or ("OPENAI_API_KEY" if is_openai(url) else None))
        if not (key.value.isascii() and key.value.isprintable()):
            raise CompsuiteError(f"{key.variable} holds a character that no key has; set it again")
        return key

    @property
    def value(self) -> str:
        return os.environ.get(self.variable, "").strip() if self.variable else ""

    @property
    def advice(self) -> str:
        if self.variable:
            return f"set {self.variable} to a key that it takes"
        return "put its key in an environment variable, and name that with key_from="

    def may_send(self, header: str, url: str) -> bool:
        """Whether a host may get a header. The client makes some from OPENAI_ variables, which are for OpenAI alone."""
        if header.lower() == "authorization":
            return bool(self.value)
        return is_openai(url) or header.lower() in _PLAIN_HEADERS

    def redact_error(self, text: str) -> str:
        """Hide each word that shares a few characters with the key, or with the organisation's id."""
        secrets = (self.value, os.environ.get("OPENAI_ORG_ID", ""))
        return self._without(text, {run for secret in secrets for run in _runs(secret, _LEAST_IN_AN_ERROR)})

    def redact_answer(self, text: str) -> str:
        """Hide each word that quotes the key. An ordinary word stays, even if a key like "no-key-required" has it."""
        if len(self.value) < _LEAST_IN_AN_ANSWER:
            return text
        runs = _runs(self.value, _LEAST_IN_AN_ANSWER)
        return self._without(text, {run for run in runs if not (run.isalpha() and run.islower())})

    def _without(self, text: str, runs: set[str]) -> str:
        key = self.value

        def quotes(word: str) -> bool:
            return any(run in word for run in runs) or any(
                len(start + end) >= _LEAST_IN_AN_ERROR and key.startswith(start) and key.endswith(end)
                for start, end in _MASKED.findall(word[:1000])
            )

        return re.sub(r"\S+", lambda word: "[key]" if quotes(word[0]) else word[0], text)


def _runs(secret: str, length: int) -> set[str]:
    return {
        part[start : start + length]
        for part in secret.split()
        for start in range(max(1, len(part) - length + 1))
    }
