"""Reads a language's gettext catalogue. The .po file is used as it is, with nothing to compile."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from babel import Locale
from babel.messages.pofile import read_po

from edge.languages import ENGLISH, FOLDER


class Language(NamedTuple):
    code: str
    name: str  # in the language itself
    direction: str  # "ltr" or "rtl"
    translations: Mapping[str, str]

    def say(self, english: str) -> str:
        return self.translations.get(english, english)


@cache
def language(code: str) -> Language:
    locale = Locale(code)
    name = locale.get_display_name() or code
    translations = {} if code == ENGLISH else _translations(code)
    return Language(code, name.capitalize(), locale.text_direction, translations)


def _translations(code: str) -> dict[str, str]:
    with (FOLDER / f"{code}.po").open("rb") as file:
        messages = read_po(file, abort_invalid=True)
    done = (each for each in messages if each.id and each.string and not each.fuzzy)
    return {str(each.id): str(each.string) for each in done}
