"""These functions check the values of the keys that are more than a number or a choice."""

import re
from contextlib import suppress
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from edge import languages
from edge.access.hours import Hours, parse_hours
from edge.access.policy import Policy
from edge.errors import InputError

WHOLE_PICTURE, MIN_REGION = [0.0, 0.0, 100.0, 100.0], 5  # in percent
STREAM = "rtsp://door@192.168.1.20:554/main"
MAX_NOTICE = 200  # characters


def as_hours(text: object) -> Hours:
    try:
        return parse_hours(str(text))
    except InputError as error:
        raise ValueError(error) from None


def as_zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (KeyError, OSError, ValueError):
        raise ValueError('not a time zone; write it like "Europe/Rome"') from None


def as_policies(named: object) -> frozenset[Policy]:
    names = named if isinstance(named, list | frozenset) else [named]
    if not names or any(name not in list(Policy) for name in names):
        choices = ", ".join(f'"{policy}"' for policy in Policy)
        raise ValueError(f"write one of {choices}, or a list of them")
    return frozenset(Policy(str(name)) for name in names)


def as_host(text: str) -> str:
    found = re.fullmatch(
        r"(?:http://)?((?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d+))?)/?", text.strip(), re.A
    )
    if not found or not 0 < int(found[2] or 80) < 65536:
        raise ValueError('write an address like "192.168.1.30" or "192.168.1.30:8080"')
    return found[1]


def as_stream(text: str) -> str:
    """Checks a stream's address. No message repeats it, since it may hold a password."""
    if re.search(r"//[^/]*:.*@|pass(word|wd)?=|pwd=", text, re.I):
        raise ValueError(
            "it holds a password, and anybody on this computer can read the configuration; leave "
            f'only the user\'s name, like "{STREAM}", and give the password apart '
            "(in the file, set password_file)"
        )
    with suppress(ValueError):
        url = urlsplit(text.strip())
        if url.scheme in ("rtsp", "rtsps") and url.hostname and url.port != 0:
            return url.geturl()
    raise ValueError(f'write the address of a stream, like "{STREAM}"')


def as_region(edges: list[float]) -> list[float]:
    match edges:
        case [left, top, right, bottom] if (
            0 <= left <= right - MIN_REGION <= 100 - MIN_REGION
            and 0 <= top <= bottom - MIN_REGION <= 100 - MIN_REGION
        ):
            return edges
    raise ValueError(
        f"write the left, top, right and bottom edges as percentages at least {MIN_REGION} apart, "
        "like [30, 10, 70, 60]"
    )


def as_topic(text: str) -> str:
    if not re.fullmatch(r"[^+#\x00-\x1f]{1,500}", text):
        raise ValueError('write one topic without + or #, like "zigbee2mqtt/door/set"')
    return text


def as_languages(named: object) -> tuple[str, ...]:
    names = named if isinstance(named, list | tuple) else [named]
    codes, known = tuple(dict.fromkeys(str(name).lower() for name in names)), languages.codes()
    if not codes or not set(codes) <= set(known):
        choices = ", ".join(f'"{code}"' for code in known)
        raise ValueError(f"write one of {choices}, or a list of them")
    return codes


def as_notice(given: object) -> str | dict[str, str]:
    texts = given.values() if isinstance(given, dict) else [given]
    if not all(isinstance(text, str) and len(text) <= MAX_NOTICE for text in texts):
        raise ValueError(f"write a text of at most {MAX_NOTICE} characters, or one a language")
    return given if isinstance(given, dict) else str(given)
