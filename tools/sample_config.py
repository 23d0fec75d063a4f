"""Writes the sample configuration from the model: `python -m tools.sample_config`."""

import textwrap
from pathlib import Path

import tomlkit

from edge.config.keys import KEYS, SECTIONS, Key, Shape
from edge.paths import SYSTEM_CONFIG

SAMPLE = Path(__file__).parents[1] / "firmware_config/foveagate.toml"
_HEAD = (
    f"The door reads its configuration from {SYSTEM_CONFIG}. As shipped, every value here is the "
    "default, and a key that has # in front of it is not set. Change these in the console, under "
    "More and Settings, or with `sudo foveagate settings set KEY VALUE`. If you edit this file "
    "yourself, run `sudo foveagate-setup install` afterwards, and reboot if it says so."
)


def sample() -> str:
    lines = [_comment(_HEAD)]
    for name, section in SECTIONS.items():
        lines += ["", f"[{name}]", _comment(section.__doc__ or "")]
        lines += [_entry(key) for key in KEYS.values() if key.section == name]
    return "\n".join(lines) + "\n"


def _entry(key: Key) -> str:
    about = key.about
    text = f"{about.label}{', in a file' if about.file else ''}. {about.text}"
    if about.kinds:
        text += f" It applies to the kind {' or '.join(map(_toml, about.kinds))}."
    if key.bounds:
        text += " It can be from {} to {}.".format(*key.bounds)
    if key.shape is Shape.CHOICES:
        text += " Give one of these, or a list of them:"
    if key.shape is Shape.TRANSLATED:
        text += ' Write that like { de = "...", en = "..." }.'
    labelled = {value: label for value, label in about.choices.items() if value != label}
    if not labelled:
        text += " " + ", ".join(map(_toml, about.choices))
    lines = [
        "",
        _comment(text),
        *(f"#   {_toml(value)}: {label}" for value, label in labelled.items()),
    ]
    if key.default is not None:
        return "\n".join([*lines, f"{key.field} = {_toml(key.default)}"])
    example = str(SYSTEM_CONFIG.with_name(about.file)) if about.file else about.example
    return "\n".join([*lines, f"# {key.field} = {_toml(example)}"])


def _toml(value: object) -> str:
    return str(tomlkit.item(value).as_string())


def _comment(text: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )


if __name__ == "__main__":
    SAMPLE.write_text(sample(), "utf-8")
