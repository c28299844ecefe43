"""The version of compsuite, and the check on a stored file's format version."""

from compsuite.core.errors import CompsuiteError

VERSION = "0.3.0"


def check_version(stated: object, newest: int, where: object) -> int:
    """A file's `format_version` as a number, if this compsuite can read it."""
    version = str(stated).strip().removesuffix(".0")
    if not version.isdecimal():
        raise CompsuiteError(
            f"{where} has the format_version {version!r}; it must be a number, such as {newest}"
        )
    if not 1 <= int(version) <= newest:
        advice = "upgrade compsuite" if int(version) > newest else f"write {newest}"
        raise CompsuiteError(
            f"{where} has format version {version}, and this compsuite reads {newest}; {advice}"
        )
    return int(version)
