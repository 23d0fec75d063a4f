"""Reduces a text to the phrases that this program itself contains.

A message may quote a name, an address or a password. Nothing of the text is copied, so whatever it
quotes cannot come through, and no list of things to hide has to be kept complete.
"""

import builtins
import errno
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

import edge
from edge.access.reasons import Reason, Result

GAP = "[...]"
MIN_PHRASE = 5  # characters
_PACKAGE = Path(edge.__file__).parent


class OwnWords:
    def __init__(self) -> None:
        phrases = {*map(str, Reason), *map(str, Result), *map(os.strerror, errno.errorcode)}
        phrases |= {name for name in dir(builtins) if name.endswith("Error")}
        phrases |= {"Traceback", "camera", "keypad", "reader", "backup", "store", "faces", "lock:"}
        self._files = set()
        for path in _PACKAGE.rglob("*.py"):
            self._files.add(path.relative_to(_PACKAGE.parent).as_posix())
            phrases.update(_phrases([SourceFileLoader("", str(path)).get_code("")]))
        self._by_start = defaultdict(list)
        for phrase in sorted(phrases, key=len, reverse=True):
            self._by_start[phrase[:MIN_PHRASE]].append(phrase)

    def __call__(self, text: str) -> str:
        frame = re.search(r'File ".*/(edge/.*)", line (\d{1,4}), in ', text)
        if frame and frame[1] in self._files:  # of a traceback
            return f"at {frame[1]}:{frame[2]}"
        kept, end = [], 0
        for start in [word.start() for word in re.finditer(r"(?<!\w)\S", text)]:
            if start >= end and (phrase := self._phrase_at(text, start)):
                kept += [_between(text[end:start]), phrase]
                end = start + len(phrase)
        return "".join([*kept, _between(text[end:])]).strip()

    def _phrase_at(self, text: str, start: int) -> str | None:
        for phrase in self._by_start.get(text[start : start + MIN_PHRASE], []):
            if text.startswith(phrase, start) and not text[start + len(phrase) :][:1].isalnum():
                return phrase
        return None


def _between(text: str) -> str:
    return text if re.fullmatch(r"[ :;,.]{0,3}", text) else f" {GAP} "


def _phrases(constants: Iterable[object]) -> Iterator[str]:
    """A single word could be somebody's name, so only runs of several count."""
    for constant in constants:
        if isinstance(constant, CodeType):
            yield from _phrases(constant.co_consts)
        elif isinstance(constant, tuple):
            yield from _phrases(constant)
        elif isinstance(constant, str):
            parts = (part.strip(" :;,.()\"'") for part in re.split("%[sd]", constant))
            yield from (part for part in parts if " " in part and len(part) >= MIN_PHRASE)
