"""Card numbers. A card is its data bits, facility code included, as a decimal number."""

import re

from edge.errors import MistypedError

MAX_CARD = (1 << 80) - 1  # the longest serial number that a contactless card has
_FACILITY_AND_NUMBER = re.compile(r"([0-9]{1,5}) ?[,:/] ?([0-9]{1,5})")
_HEXADECIMAL = re.compile(r"0x[0-9a-f]{1,20}|(?=.*[a-f])[0-9a-f]{6,20}")
_ROUNDED = re.compile(r"[0-9]+([.,][0-9]+)?e\+[0-9]+|[0-9][.,][0-9]+e[0-9]+")


def parse_card(typed: str) -> str:
    """From a decimal number, a hexadecimal one, or a facility code and a 16-bit number."""
    text = typed.strip().lower()
    if _ROUNDED.fullmatch(text):
        raise MistypedError(
            f'the spreadsheet has rounded the card number to "{typed}"; format the column as '
            "text, and enter the number again"
        )
    if re.fullmatch("[1-9][0-9]{0,2},[0-9]{3}", text):
        raise MistypedError(
            f'"{typed}" may be one number, or a facility code and a number; write '
            f"{text.replace(',', '')} or {text.replace(',', ':')}"
        )
    if re.fullmatch("[0-9]{1,30}", text):
        number = int(text)
    elif (pair := _FACILITY_AND_NUMBER.fullmatch(text)) and max(map(int, pair.groups())) < 1 << 16:
        number = int(pair[1]) << 16 | int(pair[2])
    elif _HEXADECIMAL.fullmatch(text):
        number = int(text, 16)
    else:
        number = 0
    if not 0 < number <= MAX_CARD:
        raise MistypedError(
            f'"{typed}" is not a card number; write it like 8061234, 0x7B0132 or 123:306'
        )
    return str(number)
