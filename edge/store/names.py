"""People's names, which are data and never paths."""

import hashlib
import itertools
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from edge.errors import InputError

MAX_NAME = 100
_CURLY = "\N{RIGHT SINGLE QUOTATION MARK}"
# Invisible marks that come along when a name is pasted.
_PASTED = str.maketrans("", "", "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff")
# The joiners shape Persian and Indic writing, so a name keeps them, but they tell nobody apart.
_ALIKE = str.maketrans(_CURLY, "'", "\u200c\u200d")
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i"}
    | dict.fromkeys("'`\u2018\u2019\u02bb\u02bc\u200c\u200d", "")
    | dict.fromkeys("-,.\u2010\u2011\u2013", " ")
)


@lru_cache(64)  # one name is cleaned several times on its way into the store
@lru_cache(1)  # writing one person checks their name three times
def clean_name(name: str) -> str:
    """Gives one spelling for a name, however it was typed or whichever file system held it."""
    cleaned = " ".join(unicodedata.normalize("NFC", name.translate(_PASTED)).split())
    visible = any(unicodedata.category(character)[0] in "LNPS" for character in cleaned)
    if not visible or len(cleaned) > MAX_NAME:
        raise InputError(f"{name[:MAX_NAME]!r}: a name needs 1 to {MAX_NAME} visible characters")
    if not cleaned.isprintable() and any(
        unicodedata.category(character) in ("Cc", "Cs") for character in cleaned
    ):
        raise InputError(f"{name!r}: a name must be valid text, without control characters")
    return cleaned


@lru_cache(64)
def name_key(name: str) -> str:
    """Makes names equal that differ only in case, or in the apostrophe that a phone types."""
    return clean_name(name).casefold().translate(_ALIKE)


def free_name(name: str, is_taken: Callable[[str], object]) -> str:
    """Gives the name, with a number after it if it is taken."""
    numbered = (f"{name[: MAX_NAME - 6]} {number}" for number in itertools.count(2))
    return next(itertools.filterfalse(is_taken, itertools.chain([name], numbered)))


def search_key(text: str) -> str:
    """Drops case, accents and punctuation, for searching and sorting."""
    letters = unicodedata.normalize("NFKD", text.translate(_PASTED).casefold())
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    return " ".join(plain.translate(_PLAIN).split())


def member_key(member_id: str) -> str:
    """Makes ids equal that differ only in case, or in the zeros that a spreadsheet drops."""
    return member_id.strip().casefold().lstrip("0")


def name_digests(name: str) -> list[bytes]:
    """Gives the digests of a name's key, then of spellings that earlier formats may have used."""
    key = name_key(name)
    spellings = [key, key.replace("'", _CURLY), " ".join(name.split()).casefold()]
    return [digest(each.encode()) for each in dict.fromkeys(spellings)]


def digest(data: bytes) -> bytes:
    """Recognises something without holding it."""
    return hashlib.sha256(data).digest()
