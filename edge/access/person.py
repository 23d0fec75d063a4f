"""Who somebody is."""

from typing import NamedTuple


class Person(NamedTuple):
    token: str  # 32 random hexadecimal digits, and the only key
    number: int  # what they type before their PIN
    name: str
    twin: int = 0  # equal for the people who share one face, which is then never enough
