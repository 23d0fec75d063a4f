"""Decodes a text file. A file that is not in Unicode does not say which code page it uses."""

import re
from itertools import filterfalse

from edge.errors import InputError

ENCODINGS = {
    "utf_8_sig": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gbk": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "mac_roman": "Western European, from an old Mac",
    "cp850": "Western European, from MS-DOS",
}
MIN_SHOWN = 3  # words, by which an admin picks an encoding
# Windows has these accents at the same places in all of its code pages for Latin letters.
_IN_EVERY_LATIN_PAGE = re.compile("(?=.*[A-Za-z]{2})[A-Za-zÄÉÓÖÜßäéóöü]+".encode("cp1252"))
# French, German and Dutch, Spanish, Portuguese, Italian and Catalan, and the Nordic languages.
_WESTERN_ALPHABETS = (
    "àâçèéêëîïôùûüœ",
    "äéëïöüß",
    "áéíñóúüºª",
    "áàâãçéêíóôõúºª",
    "àçèéìíïòóù",
    "åäæéöø",
)
# Western letters where no western language puts them, as in "Kamiñski" for "Kamiński".
_MISPLACED = re.compile(
    r"ñ(?![aeiouáéíóúü])|œ(?![uil])|õ(?!e)|ê([bdgkz]|c[^h]|[pt][^er])|iæ$|[aeiou]è$|è[aeiou]"
    r"|[ìù].|zû|ã[^eiosn]|ø[ií]$"
)
_WORD = re.compile(
    "[^\0-@[-`{-\x7f\xa0\xab\xb0\xb4\xb7\xbb\u2013\u2014\u2019\u201c-\u2026\u20ac]{2,}"
)


def decoded(data: bytes) -> tuple[str, bool] | None:
    """Gives the text of a file in one of Excel's own three encodings, and whether it is Unicode."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    return None if match is None else (str(match), match.encoding != "cp1252")


def in_encoding(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def needs_no_code_page(data: bytes) -> bool:
    return all(map(_IN_EVERY_LATIN_PAGE.fullmatch, _accented_words(data)))


def spellings(data: bytes) -> dict[str, str]:
    """Spells the same few words in each encoding that fits. They are chosen to tell those apart."""
    words = _accented_words(data)
    by_byte = {byte: word for word in words for byte in word if byte > 127}
    shown = {each: "" for each in ENCODINGS if in_encoding(data, each) is not None}
    for place, word in enumerate(dict.fromkeys([*words[:MIN_SHOWN], *by_byte.values()])):
        more = {each: f"{text} {word.decode(each, 'ignore')[:30]}" for each, text in shown.items()}
        if place < MIN_SHOWN or len(set(more.values())) > len(set(shown.values())):
            shown = more
    return {each: text.strip() for each, text in shown.items()}


def _accented_words(data: bytes) -> list[bytes]:
    return list(dict.fromkeys(filterfalse(bytes.isascii, re.split(rb"[\0-@]+", data))))


def foreign_word(text: str) -> str | None:
    """Finds a word that no western language has, such as "Dvoøák" for "Dvořák"."""
    for word in filterfalse(str.isascii, dict.fromkeys(_WORD.findall(text))):
        accented = [letter for letter in word.lower() if not letter.isascii()]
        is_western = any(set(accented) <= set(alphabet) for alphabet in _WESTERN_ALPHABETS)
        if not is_western or len(accented) == len(word) > 2 or _MISPLACED.search(word.lower()):
            return word
    return None


def require_whole_letters(name: str) -> None:
    """Refuses a name that a spreadsheet has damaged on opening or on saving the file."""
    if re.search("[ÂÃÄÅÐÑ][\x80-\xbf\u0152-\u0192\u02c6\u02dc\u2013-\u2018\u201a-\u2122]", name):
        raise InputError(
            f'the letters of "{name}" are garbled, because a spreadsheet has opened the file in '
            "the wrong encoding; open the original as UTF-8"
        )
    if re.search(r"\?[\w?]|\ufffd", name):
        raise InputError(
            f'"{name}" lost letters when the file was saved; save it as "CSV UTF-8" or as .xlsx'
        )
