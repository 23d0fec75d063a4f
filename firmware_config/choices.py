"""The installer remembers those of its options for which the configuration has no key."""

import json
from argparse import Namespace
from dataclasses import asdict, dataclass, replace
from typing import Self

from firmware_config.options import ROTATIONS, RTCS
from firmware_config.system import SetupError, System

CHOICES = "/etc/foveagate/installer.json"


@dataclass(frozen=True)
class Choices:
    networks: bool = True
    rtc: str = "none"
    screen: bool = False
    screen_rotation: int = 0

    @classmethod
    def of(cls, system: System) -> Self:
        if not (system / CHOICES).exists():
            return cls()
        try:
            choices = cls(**json.loads((system / CHOICES).read_bytes()))
            if choices.rtc not in RTCS or choices.screen_rotation not in ROTATIONS:
                raise ValueError("no such rtc or screen_rotation")
        except (TypeError, ValueError) as error:
            raise SetupError(f"{CHOICES}: {error}; delete it, and give the options again") from None
        return choices

    def having(self, options: Namespace) -> Self:
        given = {name: getattr(options, name) for name in asdict(self)}
        return replace(self, **{name: value for name, value in given.items() if value is not None})

    @property
    def data(self) -> bytes:
        return f"{json.dumps(asdict(self), indent=2)}\n".encode()
