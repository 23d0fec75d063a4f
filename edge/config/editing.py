"""The one function that changes keys in a configuration file's contents."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from edge.config.reading import decode_config, encode_like, parse_config
from edge.errors import UsageError


def edit_config(data: bytes, changes: Mapping[str, Any], source: str = "") -> bytes:
    """Sets each dotted key to its value, or removes it for None, and checks the result.

    The comments, the encoding and the line ends stay. A message begins with `source`, if given.
    """
    text = decode_config(data, source)
    try:
        document = tomlkit.parse(text)
        for key, value in changes.items():
            section, _, name = key.partition(".")
            if value is None:
                document.get(section, {}).pop(name, None)
            elif document.setdefault(section, tomlkit.table()).get(name) != value:
                document[section][name] = _item(value)
    except (TOMLKitError, AttributeError, TypeError) as error:
        parse_config(text, source)  # which says what is wrong with the file
        raise UsageError(f"the configuration could not be edited: {error}") from None
    edited = document.as_string()
    if "\r\n" in text:
        edited = re.sub(r"(?<!\r)\n", "\r\n", edited)
    result = encode_like(data, edited)
    parse_config(decode_config(result, source), source)
    return result


def _item(value: Any) -> Any:
    """A table stays on its key's line, or the keys below it would become its own."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table
