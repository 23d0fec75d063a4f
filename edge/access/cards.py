"""Card numbers. A card is its data bits, facility code included, as a decimal number."""

import re
from enum import StrEnum

from edge.errors import MistypedError

MAX_CARD = (1 << 80) - 1  # the longest serial number that a contactless card has
_FACILITY_AND_NUMBER = re.compile(r"([0-9]{1,5}) ?[,:/] ?([0-9]{1,7})")
_BYTES = re.compile(r"[0-9a-f]{2}((:[0-9a-f]{2}){3,9}|(?=.*[a-f])([ -][0-9a-f]{2}){3,9})")
_HEXADECIMAL = re.compile(r"[0-9a-f]{6,20}")
_NET2 = re.compile(r"[0-9]#([0-9]{1,10})")  # Paxton Net2 writes 1#48061234
_ROUNDED = re.compile(r"[0-9]+([.,][0-9]+)?e\+[0-9]+|[0-9][.,][0-9]+e[0-9]+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+")


class Notation(StrEnum):
    """This says what a card's digits mean, where they do not say so themselves."""

    DECIMAL = "decimal"
    HEXADECIMAL = "hexadecimal"
    BITS_34 = "34-bit"  # a 26-bit card is split at the same place
    BITS_35 = "35-bit"
    BITS_37 = "37-bit"


# The widths of the facility code and of the number.
_FIELDS = {Notation.BITS_34: (16, 16), Notation.BITS_35: (12, 20), Notation.BITS_37: (16, 19)}


def parse_card(typed: str, notation: Notation | None = None) -> str:
    """Reads a decimal number, a hexadecimal one, or a facility code and a number."""
    text = typed.strip().lower()
    if _ROUNDED.fullmatch(text):
        raise MistypedError(
            f'the spreadsheet has rounded the card number to "{typed}"; format the column as '
            "text, and enter the number again"
        )
    if pair := _FACILITY_AND_NUMBER.fullmatch(text):
        number = _paired(text, int(pair[1]), int(pair[2]), notation)
    elif re.fullmatch("[0-9]{1,30}", text):
        number = int(text, 16 if notation is Notation.HEXADECIMAL else 10)
    elif net2 := _NET2.fullmatch(text):
        number = int(net2[1])
    elif _BYTES.fullmatch(text) or _HEXADECIMAL.fullmatch(text):
        number = int(re.sub("[ :-]", "", text), 16)
    else:
        number = int(text, 16) if re.fullmatch("0x[0-9a-f]{1,20}", text) else 0
    if not 0 < number <= MAX_CARD:
        raise MistypedError(
            f'"{typed}" is not a card number; write it like 8061234, 0x7B0132 or 123:306'
        )
    return str(number)


def parse_cards(cell: str, notation: Notation | None = None) -> tuple[str, ...]:
    """Reads a list's cell, in which a comma parts either two cards or the halves of one."""
    cards: list[str] = []
    for part in _parts(cell):
        is_pair = notation not in (Notation.DECIMAL, Notation.HEXADECIMAL) and _formats(part)
        is_one = is_pair or _THOUSANDS.fullmatch(part) or _ROUNDED.fullmatch(part.lower())
        cards += [part] if is_one else filter(str.strip, part.split(","))
    return tuple(dict.fromkeys(parse_card(card.strip(), notation) for card in cards))


def ambiguous_card(cells: list[str]) -> str | None:
    """Finds a card that cannot be read until the column's notation is known."""
    parts = [part for cell in cells for part in _parts(cell)]
    singles = [each.strip() for part in parts if not _formats(part) for each in part.split(",")]
    for pair in (*parts, *singles):
        if _formats(pair) and not (_is_26_bit(pair) or _THOUSANDS.fullmatch(pair)):
            return pair
    if any(_HEXADECIMAL.fullmatch(s.lower()) and not s.isdigit() for s in singles):
        return next(filter(str.isdigit, singles), None)
    return None


def corporate_1000(data: int) -> int:
    """Puts the three parity bits of a 35-bit card round its 32 bits of data.

    Such a card is the whole frame, since an OSDP reader's cards of that length are stored so.
    """
    frame = data << 1
    frame |= (frame & 0x1B6DB6DB6).bit_count() % 2 << 33
    frame |= 1 - (frame & 0x36DB6DB6C).bit_count() % 2
    return frame | (1 - frame.bit_count() % 2) << 34


def with_bytes_reversed(card: str, bits: int | None = None) -> str:
    """Turns a number of whole bytes round. Without `bits`, it has a serial number's length."""
    number = int(card)
    bits = bits or next(each for each in (32, 56, 80) if number.bit_length() <= each)
    if bits % 8 or number.bit_length() > bits:
        return card
    return str(int.from_bytes(number.to_bytes(bits // 8), "little"))


class Mismatch(StrEnum):
    """These are the ways in which a reader's number for a card can differ from a list's."""

    REVERSED = "reversed"
    HEXADECIMAL = "hexadecimal"  # the reader's digits were taken for decimal ones
    DECIMAL = "decimal"  # the list's digits were
    NO_FACILITY = "no facility"


def other_numbers(card: str) -> dict[str, Mismatch]:
    """Gives the numbers under which a list may have the card that a reader has sent."""
    number, others = int(card), {}
    # These masks drop the facility code of a 26-bit or 34-bit, a 37-bit and a 35-bit card.
    for alone in [number & 0xFFFF] + [number & 0x7FFFF, number >> 1 & 0xFFFFF] * (
        number >= 1 << 24
    ):
        others[str(alone)] = Mismatch.NO_FACILITY
    others[f"{number:x}"], others[str(int(card, 16))] = Mismatch.DECIMAL, Mismatch.HEXADECIMAL
    for bits in 24, 32, 40, 56, 80:
        if number.bit_length() <= bits:
            others[with_bytes_reversed(card, bits)] = Mismatch.REVERSED
    return {each: mismatch for each, mismatch in others.items() if each != card}


def _parts(cell: str) -> list[str]:
    """Splits a cell where it surely has another card, and drops decimals that a format added."""
    parts = (re.sub(r"^([0-9]+)[.,]00?$", r"\1", part.strip()) for part in re.split("[;\n]", cell))
    return list(filter(None, parts))


def _formats(text: str) -> list[Notation]:
    """Gives the formats in which the text can be a facility code and a number."""
    if not (pair := _FACILITY_AND_NUMBER.fullmatch(text)):
        return []
    return [
        notation
        for notation, (facility, number) in _FIELDS.items()
        if int(pair[1]) < 1 << facility and int(pair[2]) < 1 << number
    ]


def _is_26_bit(pair: str) -> bool:
    """Says whether a pair is printed as on the commonest cards, like 123:306 or 123,00306."""
    facility, separator, number = re.split("([,:/])", pair.replace(" ", ""))
    return (
        int(facility) < 1 << 8 and int(number) < 1 << 16 and (separator != "," or len(number) == 5)
    )


def _paired(text: str, facility: int, number: int, notation: Notation | None) -> int:
    readings = {each: facility << _FIELDS[each][1] | number for each in _formats(text)}
    if Notation.BITS_35 in readings:
        readings[Notation.BITS_35] = corporate_1000(readings[Notation.BITS_35])
    if notation in _FIELDS:
        if notation not in readings:
            raise MistypedError(f'"{text}" is too large for a {notation} card')
        return readings[notation]
    if _THOUSANDS.fullmatch(text):
        raise MistypedError(
            f'"{text}" may be one number, or a facility code and a number; write '
            f"{text.replace(',', '')} or {text.replace(',', ':')}"
        )
    if readings and not _is_26_bit(text):
        each = ", ".join(f"{card} for a {name} card" for name, card in readings.items())
        raise MistypedError(
            f'what "{text}" means depends on the kind of card; tap the card, or write {each}'
        )
    return readings.get(Notation.BITS_34, 0)
