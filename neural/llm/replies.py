"""The shapes of a chat completion, and the model's answer in one."""

import re

from pydantic import BaseModel, Field

from compsuite.core.errors import CompsuiteError

_UNFINISHED = {
    "length": "was cut off (length); raise max_tokens=",
    "model_length": "was cut off (model_length); give fewer shots",
    "content_filter": "was cut off (content_filter)",
    "abort": "was cut off by the server (abort)",
    "error": "was cut off by the server (error)",
}
_TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|analysis|reflection|scratchpad)"
_OPENS = rf"<{_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|?>(?:analysis|thought)"
_CLOSES = rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>|<channel\|>"


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)

    def text(self) -> str:
        """Return what the model wrote, without the parts that the server has set apart as thinking."""
        message, reason = self.choices[0].message, self.choices[0].finish_reason
        parts = message.content if isinstance(message.content, list) else [_Part(text=message.content)]
        if refusal := message.refusal or next((part.refusal for part in parts if part.refusal), None):
            raise CompsuiteError(f"the model refused: {refusal}")
        if reason in _UNFINISHED:
            raise CompsuiteError(f"the model's answer {_UNFINISHED[reason]}")
        return "".join(part.text or "" for part in parts if part.type in ("text", "output_text"))


def after_thinking(answer: str) -> str:
    """Return what follows the last block of thinking. Its opening tag may have been in the server's own prompt."""
    rest = re.split(_CLOSES, answer, flags=re.IGNORECASE)[-1]
    if re.search(_OPENS, rest, re.IGNORECASE):
        raise CompsuiteError("the model's thinking was never closed, so it gave no answer")
    return rest.strip()
