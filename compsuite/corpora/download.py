"""Corpus files from pinned commits: downloaded once, checked and cached."""

import hashlib
import logging
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from compsuite.core import progress
from compsuite.core.cache import cache_folder
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import replacing
from compsuite.core.http import LONGEST_WAIT, asked_wait

ORIGIN = "https://raw.githubusercontent.com"
_CONNECT_SECONDS, _TRIES = 20, 4
_USUAL_WAIT = 60  # what GitHub asks for when it names no time
_MIRROR = "set COMPSUITE_MIRROR to a folder or URL that holds the corpus files"


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class RemoteFile:
    """A file at `OWNER/REPO/COMMIT/PATH`, and the value that `hasher` must give for it."""

    path: str
    checksum: str
    hasher: Callable[[Path], str] = sha256

    def fetch(self) -> Path:
        """The cached copy, downloaded from `COMPSUITE_MIRROR` or else GitHub if it is absent or damaged."""
        name = self.path.rpartition("/")[2]
        target = cache_folder("downloads") / f"{self.checksum[:16]}-{name}"
        if target.is_file() and self.hasher(target) == self.checksum:
            return target
        source = f"{(os.environ.get('COMPSUITE_MIRROR') or ORIGIN).rstrip('/')}/{self.path}"
        with replacing(target) as scratch:
            progress.update(f"downloading {name}", 0, 1)
            try:
                _copy(source, scratch)
            except OSError as error:
                raise CompsuiteError(
                    f"cannot get {source} ({error.strerror or type(error).__name__}); connect to the network, "
                    f"or {_MIRROR}"
                ) from error
            finally:
                progress.update(f"downloading {name}", 1, 1)
            if (found := self.hasher(scratch)) != self.checksum:
                raise CompsuiteError(
                    f"{source} has the wrong hash ({found[:12]}, not {self.checksum[:12]}) and was not kept; "
                    "try again, or set COMPSUITE_MIRROR to an unchanged copy"
                )
        return target

    def lines(self) -> list[str]:
        """The file's lines, empty ones included."""
        return self.fetch().read_text(encoding="utf-8").removesuffix("\n").split("\n")


def _copy(source: str, target: Path) -> None:
    if source.startswith(("http://", "https://")):
        _download(source, target)
    else:
        shutil.copyfile(_local_path(source), target)


def _download(url: str, target: Path) -> None:
    """Download a file. A server that limits its rate is asked again, after the wait that it names."""
    import pooch
    import requests

    for tries_left in reversed(range(_TRIES)):
        try:
            pooch.HTTPDownloader(timeout=_CONNECT_SECONDS)(url, str(target), None)
            return
        except requests.HTTPError as error:
            response = cast("requests.Response", error.response)
        status, wait = response.status_code, asked_wait(response.headers)
        answer = f"the server answered {status} {response.reason}".strip()
        if wait is None and status == 429:
            wait = _USUAL_WAIT
        if wait is None or wait > LONGEST_WAIT or not tries_left:
            later = "try again later" if wait is None else f"try again in {wait:.0f} s"
            advice = f"{later}, or {_MIRROR}" if wait is not None or status >= 500 else _MIRROR
            raise CompsuiteError(f"cannot get {url} ({answer}); {advice}")
        logging.getLogger("compsuite").warning(f"{answer} for {url}; waiting {wait:.0f} s")
        time.sleep(wait)


def _local_path(source: str) -> Path:
    if not source.startswith("file:"):
        return Path(source).expanduser()
    from urllib.request import url2pathname

    return Path(
        url2pathname(source.removeprefix("file:").removeprefix("//").removeprefix("localhost"))
    ).expanduser()
