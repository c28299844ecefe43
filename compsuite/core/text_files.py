"""Reading a user's file as text, lines or JSON lines."""

import gzip
import json
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compsuite.core.errors import CompsuiteError

MAX_FILE_BYTES = 200 * 2**20
JSONL_SUFFIXES = (".jsonl", ".ndjson", ".json")
_NOT_TEXT = {
    (".xlsx", ".xlsm", ".xls"): "an Excel workbook; save its sheet as CSV",
    (".ods", ".numbers"): "a spreadsheet; save its sheet as CSV",
    (".parquet", ".pq"): "a Parquet file; convert it with "
    "pandas.read_parquet(FILE).to_json('NAME.jsonl', orient='records', lines=True)",
    (".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z"): "an archive; unpack it",
}


def unpacked(path: Path) -> Path:
    """The path without a final .gz, so that its suffix names the file's form."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def form_of(path: Path) -> str:
    """The suffix that names the file's form, such as .tsv for test.TSV.gz."""
    return unpacked(path).suffix.lower()


def read_text(path: Path) -> str:
    """The text of a plain or gzipped file, with "\\n" for every line ending and accents composed."""
    for suffixes, advice in _NOT_TEXT.items():
        if form_of(path) in suffixes:
            raise CompsuiteError(f"{path} is {advice}")
    try:
        with (open if unpacked(path) == path else gzip.open)(path, "rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise CompsuiteError(
                f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB for one file; split it"
            )
        text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CompsuiteError(f"{path} is not a whole gzip file ({error}); fetch or pack it again") from error
    except OSError as error:
        raise CompsuiteError(f"cannot read {path} ({error.strerror}); check the path") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CompsuiteError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error
    if "\0" in text:
        raise CompsuiteError(f"{path} holds NUL bytes, so it is not UTF-8 text; save the file as UTF-8")
    return unicodedata.normalize("NFC", text)


def read_lines(path: Path) -> list[str]:
    """Every line, empty ones too. Unlike `str.splitlines`, this splits at line endings alone."""
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The number and the object of each line that is not empty."""
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
            if "\\u" in line:  # escaped text is composed too, and half a surrogate pair fails to encode
                value = json.loads(
                    unicodedata.normalize("NFC", json.dumps(value, ensure_ascii=False)).encode().decode()
                )
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise CompsuiteError(
                f"{path}, line {number}: not a JSON object; write one whole object on each line, and no array"
            )
        yield number, value
