"""Wiegand readers: a falling edge on D0 is a 0, one on D1 is a 1, and a silence ends the frame."""

import time
from queue import Empty, SimpleQueue

from edge.access.keypad import CLEAR, ENTER
from edge.config import ReaderConfig
from edge.hardware.gpio import Header
from edge.hardware.keypads import unless_late
from edge.hardware.readers import CardRead

# For each length, how many bits each of the two parities covers. In 37 bits they overlap.
PARITY_SPANS = {26: 13, 34: 17, 37: 19}
GAP_SECONDS = 0.025  # between frames, by the kernel's stamps; bits are at most 20 ms apart
SILENCE_SECONDS = 0.05  # after the last edge has arrived, which takes a busy board a while
MAX_EDGES = 4096  # in hand, on a wire that is never silent
MAX_BAD_FRAMES = 5  # in a row, before it is a fault
_KEYS = [*"0123456789", CLEAR, ENTER]  # the last two are * and #


def card_of(bits: str) -> str | None:
    """None unless the length is a known one and both parities hold."""
    span = PARITY_SPANS.get(len(bits))
    if not span or bits[:span].count("1") % 2 or not bits[-span:].count("1") % 2:
        return None
    return str(number) if (number := int(bits[1:-1], 2)) else None


def key_of(bits: str) -> str | None:
    """From 4 bits, or from 8 of which the first four are the inverse."""
    code = int(bits[-4:], 2)
    is_key = len(bits) == 4 or (len(bits) == 8 and int(bits[:4], 2) == code ^ 0xF)
    return _KEYS[code] if is_key and code < len(_KEYS) else None


class WiegandReader:
    def __init__(self, config: ReaderConfig) -> None:
        self._has_keypad = config.keypad
        self._edges: SimpleQueue[tuple[float, str]] = SimpleQueue()
        self._bad_frames, self._bad_length = 0, 0
        self._header = Header()
        try:
            self._header.on_falling_edge(config.d0, lambda at: self._edges.put((at, "0")))
            self._header.on_falling_edge(config.d1, lambda at: self._edges.put((at, "1")))
        except BaseException:
            self._header.close()
            raise

    def read(self, seconds: float) -> list[CardRead | str]:
        reads: list[CardRead | str] = []
        for bits, at in _frames(self._burst(seconds)):
            if card := card_of(bits):
                reads.append(CardRead(card, at))
            elif key := key_of(bits):
                reads += [unless_late(key, time.monotonic() - at)] * self._has_keypad
            else:
                self._bad_frames, self._bad_length = self._bad_frames + 1, len(bits)
                continue
            self._bad_frames = 0
        return reads

    def _burst(self, seconds: float) -> list[tuple[float, str]]:
        """The edges up to the next silence."""
        edges: list[tuple[float, str]] = []
        while len(edges) < MAX_EDGES:
            try:
                edges.append(self._edges.get(timeout=SILENCE_SECONDS if edges else seconds))
            except Empty:
                if self._edges.empty():  # the wait may have ended while the process was held up
                    break
        return edges

    def fault(self) -> str | None:
        if self._bad_frames < MAX_BAD_FRAMES:
            return None
        return (
            f"the Wiegand reader sends {self._bad_length} bits that are not a card; set it to 26, "
            "34 or 37 bits, and check that D0 and D1 are neither swapped nor loose"
        )

    def close(self) -> None:
        self._header.close()


def _frames(edges: list[tuple[float, str]]) -> list[tuple[str, float]]:
    """Each frame's bits, and the time of its last. The two lines' edges arrive out of order."""
    frames: list[tuple[str, float]] = []
    for at, bit in sorted(edges):
        earlier = frames.pop()[0] if frames and at - frames[-1][1] < GAP_SECONDS else ""
        frames.append((earlier + bit, at))
    return frames
