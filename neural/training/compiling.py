"""`torch.compile`, for a function that must also run where nothing can compile it."""

import logging
from collections.abc import Callable
from typing import Any

import torch

from compsuite.core.errors import describe

# All networks share one step, and each needs several variants: training, decoding, a batch of one.
_VARIANTS = 64


class CompiledIfPossible:
    """A compiled function. If it cannot be compiled, as without Triton, it says so once and runs uncompiled."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None
        try:
            self._compiled = torch.compile(function, dynamic=True, **options)
        except RuntimeError as error:  # this torch cannot compile for this Python or system
            self._give_up(error)
        torch._dynamo.config.cache_size_limit = max(torch._dynamo.config.cache_size_limit, _VARIANTS)

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is not None:
            try:
                return self._compiled(*arguments)
            except torch._dynamo.exc.TorchDynamoException as error:
                self._give_up(error)
        return self._function(*arguments)

    def _give_up(self, error: Exception) -> None:
        self._compiled = None
        logging.getLogger("compsuite").warning(
            "torch.compile failed (%s), so the decoder runs uncompiled and slower", describe(error)[:200]
        )
