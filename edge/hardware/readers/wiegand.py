"""Wiegand readers: a falling edge on D0 is a 0, one on D1 is a 1, and a silence ends the frame."""

import time
from queue import Empty, SimpleQueue

from edge.access.cards import corporate_1000, with_bytes_reversed
from edge.access.keypad import CLEAR, ENTER
from edge.config import ReaderConfig
from edge.hardware.gpio import Header
from edge.hardware.keypads import unless_late
from edge.hardware.readers import CardRead, Misreads

# For each length, how many bits each of the two parities covers. In 37 bits they overlap.
PARITY_SPANS = {26: 13, 34: 17, 37: 19}
GAP_SECONDS = 0.025  # between frames, by the kernel's stamps; bits are at most 20 ms apart
SILENCE_SECONDS = 0.05  # after the last edge has arrived, which takes a busy board a while
MAX_EDGES = 4096  # in hand, on a wire that is never silent
TOLERATED_MISREADS = 4  # in a row, since a wire picks up noise
_KEYS = [*"0123456789", CLEAR, ENTER]  # the last two are * and #


def card_of(bits: str, reverse_bytes: bool = False) -> str | None:
    """Gives a frame's card, if the length is a known one and every parity holds."""
    if len(bits) == 35:
        data = int(bits[2:-1], 2)
        return str(int(bits, 2)) if data and int(bits, 2) == corporate_1000(data) else None
    span = PARITY_SPANS.get(len(bits))
    if not span or bits[:span].count("1") % 2 or not bits[-span:].count("1") % 2:
        return None
    if not (number := int(bits[1:-1], 2)):
        return None
    return with_bytes_reversed(str(number), len(bits) - 2) if reverse_bytes else str(number)


def misread_cause(bits: str) -> str:
    if len(bits) in (*PARITY_SPANS, 35):
        return (
            f"the reader sent {len(bits)} bits whose parity is wrong; check that D0 and D1 are "
            "neither swapped nor loose, and that the card has a standard format"
        )
    return (
        f"the reader sent {len(bits)} bits, which are not a card; set it to 26, 34, 35 or 37 bits, "
        "and check that no wire is loose"
    )


def key_of(bits: str) -> str | None:
    """Reads a key from 4 bits, or from 8 of which the first four are the inverse."""
    code = int(bits[-4:], 2)
    is_key = len(bits) == 4 or (len(bits) == 8 and int(bits[:4], 2) == code ^ 0xF)
    return _KEYS[code] if is_key and code < len(_KEYS) else None


class WiegandReader:
    def __init__(self, config: ReaderConfig) -> None:
        self._config = config
        self._edges: SimpleQueue[tuple[float, str]] = SimpleQueue()
        self.misreads = Misreads(TOLERATED_MISREADS)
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
            if card := card_of(bits, self._config.reverse_bytes):
                reads.append(CardRead(card, at))
            elif key := key_of(bits):
                reads += [unless_late(key, time.monotonic() - at)] * self._config.keypad
            else:
                self.misreads.add(misread_cause(bits))
                continue
            self.misreads.clear()
        return reads

    def _burst(self, seconds: float) -> list[tuple[float, str]]:
        """Collects the edges up to the next silence."""
        edges: list[tuple[float, str]] = []
        while len(edges) < MAX_EDGES:
            try:
                edges.append(self._edges.get(timeout=SILENCE_SECONDS if edges else seconds))
            except Empty:
                if self._edges.empty():  # the wait may have ended while the process was held up
                    break
        return edges

    def fault(self) -> str | None:
        return self.misreads.fault

    def close(self) -> None:
        self._header.close()


def _frames(edges: list[tuple[float, str]]) -> list[tuple[str, float]]:
    """Gives each frame's bits and the time of its last. The lines' edges arrive out of order."""
    frames: list[tuple[str, float]] = []
    for at, bit in sorted(edges):
        earlier = frames.pop()[0] if frames and at - frames[-1][1] < GAP_SECONDS else ""
        frames.append((earlier + bit, at))
    return frames
