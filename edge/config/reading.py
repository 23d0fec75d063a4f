"""These functions read the configuration file, as users really save it, and check it."""

import codecs
import tomllib
from pathlib import Path

from pydantic import ValidationError

from edge.config.about import KeyMisfitError
from edge.config.model import Config
from edge.errors import UsageError

MAX_FILE = 1 << 16  # bytes
# Windows programs begin a file with one of these, and PowerShell saves UTF-16.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def read_config(path: Path, only: str | None = None) -> Config:
    return parse_config(config_text(path), str(path), only)


def config_text(path: Path) -> str:
    return decode_config(config_bytes(path), str(path))


def config_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def decode_config(data: bytes, source: str) -> str:
    if len(data) > MAX_FILE:
        raise _fault(source, f"larger than {MAX_FILE >> 10} KB")
    mark, encoding = _encoding_of(data)
    try:
        return data.removeprefix(mark).decode(encoding)
    except UnicodeDecodeError:
        raise _fault(source, "not UTF-8 text; save it as UTF-8") from None


def encode_like(data: bytes, text: str) -> bytes:
    """Saves a new text in the way that an old file was saved."""
    mark, encoding = _encoding_of(data)
    return mark + text.encode(encoding, "replace")


def _encoding_of(data: bytes) -> tuple[bytes, str]:
    """Gives the byte order mark, which may be empty, and the encoding of what follows it."""
    return next((each for each in _MARKS.items() if data.startswith(each[0])), (b"", "utf-8"))


def read_password(path: Path) -> str:
    return config_text(path).strip("\r\n")


def parse_config(text: str, source: str, only: str | None = None) -> Config:
    """With `only`, the other known sections keep their defaults, whatever is wrong in them."""
    try:
        sections = tomllib.loads(text)
        ignored = Config.model_fields.keys() - {only} if only else set()
        return Config.model_validate({k: v for k, v in sections.items() if k not in ignored})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _fault(source, f"not valid TOML: {error}") from None
    except ValidationError as error:
        raise _fault(source, _describe(error)) from None


def _fault(source: str, text: str) -> UsageError:
    return UsageError(f"{source}: {text}" if source else text)


def _describe(error: ValidationError) -> str:
    """Puts each fault after the dotted name of its key, all on one line."""
    faults = []
    for fault in error.errors():
        cause = fault.get("ctx", {}).get("error")
        place = [*fault["loc"], cause.name] if isinstance(cause, KeyMisfitError) else fault["loc"]
        text = "unknown key" if fault["type"] == "extra_forbidden" else cause or fault["msg"]
        faults.append(f"{'.'.join(map(str, place or ['wiring']))}: {text}")
    return "; ".join(faults).replace(": Input should", ": it should")
