"""The owner's configuration is read with the door's own model."""

import secrets
from pathlib import Path
from typing import NamedTuple, Self

from edge.config import Config, parse_config
from edge.config.reading import config_bytes, decode_config
from firmware_config.layout import READER_KEY
from firmware_config.system import CONFIG, System


class Settings(NamedTuple):
    data: bytes
    config: Config

    @classmethod
    def parse(cls, data: bytes) -> Self:
        return cls(data, parse_config(decode_config(data, CONFIG), CONFIG))

    @classmethod
    def of(cls, system: System) -> Self:
        return cls.parse(config_bytes(system / CONFIG))

    def new_reader_key(self, system: System) -> dict[str, bytes]:
        """Gives an OSDP reader a random key, unless it has one."""
        is_due = self.config.reader.key_file == Path(READER_KEY) and not system.has(READER_KEY)
        return {READER_KEY: f"{secrets.token_hex(16)}\n".encode()} if is_due else {}
