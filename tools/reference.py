"""Makes the reference for the commands, the settings, the API and the reasons from the code."""

import argparse
import inspect
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import click

from edge.access.reasons import Reason
from edge.admin.settings.topics import topic_of
from edge.cli import main  # noqa: F401  (importing it adds every command)
from edge.cli.options import foveagate
from edge.config.keys import KEYS, SECTIONS, Key, as_typed
from edge.paths import SYSTEM_CONFIG
from edge.web.api.app import create_api
from edge.web.site import Site
from firmware_config.options import build_parser

COMMAND = "python -m tools.reference"
FOLDER = Path(__file__).parent.parent / "docs/reference"
Schema = dict[str, Any]


def pages() -> dict[Path, str]:
    """Gives each generated page's path and text."""
    head = f"<!-- `{COMMAND}` makes this page from the code. Do not edit it. -->"
    return {
        FOLDER / f"{make.__name__}.md": "\n\n".join([head, *filter(None, make())]) + "\n"
        for make in (commands, settings, api, reasons)
    }


def commands() -> Iterator[str]:
    yield "# Commands"
    yield "[Scripts](scripts.md) has the JSON keys and the exit statuses."
    names = sorted(foveagate.commands)
    links = (f"[`{name}`](#foveagate-{name})" for name in names)
    yield ", ".join(links) + ", and [the installer](#foveagate-setup)."
    yield from _click_command("foveagate", foveagate)
    yield from _argparse_command(build_parser())


def _click_command(path: str, command: click.Command) -> Iterator[str]:
    """Click's own layout is not used, because it changes from one of its versions to the next."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    yield f"## {path}"
    yield f"`{path} {' '.join(map(_argument, arguments))}`" if arguments else ""
    yield inspect.cleandoc(command.help or "").replace("\b\n", "").replace(":\n  ", ":\n\n    ")
    yield _table(["Option", "Meaning"], ([_option(each), each.help or ""] for each in options))
    for name, each in sorted(getattr(command, "commands", {}).items()):
        if name == each.name:
            yield from _click_command(f"{path} {name}", each)
        else:
            yield f"## {path} {name}\n\nThis is another spelling of `{each.name}`."


def _argument(argument: click.Argument) -> str:
    name = argument.human_readable_name
    return argument.metavar or (name if argument.required else f"[{name}]")


def _option(option: click.Option) -> str:
    choices = "|".join(map(str, getattr(option.type, "choices", ())))
    value = "" if option.is_flag else option.metavar or choices or "TEXT"
    return _spelling(option.opts + option.secondary_opts, value)


def _spelling(names: Sequence[str], value: object) -> str:
    return "`" + f"{' / '.join(names)} {value}".strip() + "`"


def _argparse_command(parser: argparse.ArgumentParser) -> Iterator[str]:
    yield f"## {parser.prog}"
    yield _sentence(parser.description or "")
    rows = []
    below: list[argparse.ArgumentParser] = []
    for action in parser._actions[1:]:  # argparse has no public list of them; the first is --help
        if isinstance(action, argparse._SubParsersAction):
            below += action.choices.values()
        elif action.help != argparse.SUPPRESS:
            choices = "|".join(map(str, action.choices or ()))
            value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
            rows.append([_spelling(action.option_strings, value), _sentence(action.help or "")])
    yield _table(["Option", "Meaning"], rows)
    for each in below:
        yield from _argparse_command(each)


def settings() -> Iterator[str]:
    yield "# Settings"
    yield (
        "Change these in the console, under **More** and then **Settings**, or with "
        "[`foveagate settings`](commands.md#foveagate-settings). A change that weakens the door "
        "asks for your password again, as the last column shows. If the door cannot start with a "
        "change, the change is taken back."
    )
    yield (
        f"They are kept in `{SYSTEM_CONFIG}`, where `door.policy` is the key `policy` under "
        "`[door]`. If you edit that file yourself, run `sudo foveagate-setup install` afterwards. "
        "The defaults are for a key that the file lacks. On a new door, the installer turns on "
        "`keypad.usb` and `web.lan`."
    )
    for name, section in SECTIONS.items():
        keys = [key for key in KEYS.values() if key.section == name]
        titles = dict.fromkeys(f"**{topic_of(key).title}**" for key in keys)
        yield f"## {name}"
        yield f"{inspect.getdoc(section)} In the console, look under {_listed(titles)}."
        yield _table(
            ["Key", "Meaning", "Default", "Asks for the password on"],
            ([f"`{key.name}`", _meaning(key), _value(key.default), key.weakening] for key in keys),
        )


def _meaning(key: Key) -> str:
    about = key.about
    kinds = _listed(map(_value, about.kinds))
    choices = [
        _value(value) + f" ({label})" * (str(value) != label)
        for value, label in about.choices.items()
    ]
    parts = [
        f"**{about.label}.** {about.text}".strip(),
        about.file and "In the settings file, give the path of a file that holds it.",
        kinds and f"It applies if `{key.section}.kind` is {kinds}.",
        key.bounds and "It can be from {:,} to {:,}.".format(*key.bounds),
        choices and f"The choices are {_listed(choices, 'and')}.",
        about.example and f"An example is {_value(about.example)}.",
    ]
    return " ".join(str(part) for part in parts if part)


def _value(value: object) -> str:
    return f"`{typed}`" if (typed := as_typed(value)) else "Not set"


def api() -> Iterator[str]:
    document = _openapi()
    schemas, prefix = document["components"]["schemas"], document["servers"][0]["url"]
    yield "# The API"
    yield (
        f"Each path begins with `{prefix}`, and `{prefix}/openapi.json` describes them all without "
        "a token. [Scripts](scripts.md#the-api) has an example, the scopes and the statuses. Any "
        "call that fails answers with a [Problem](#problem)."
    )
    yield document["info"]["description"]
    yield "## Calls"
    for path, calls in document["paths"].items():
        for method, call in calls.items():
            yield f"### {method.upper()} {path}"
            yield from _call(call)
    yield "## A webhook's message"
    yield _keys(_body(document["webhooks"]["event"]["post"]["requestBody"]))
    yield "## Objects"
    for name, schema in sorted(schemas.items()):
        if "properties" in schema or "enum" in schema:
            yield f"### {name}"
            yield schema.get("description", "")
            yield _keys(schema) or _kind(schema)


def _openapi() -> Schema:
    app = create_api(cast(Site, None), local=True, prefix="/api/v1")  # the document needs no site
    app.json.sort_keys = False  # type: ignore[attr-defined]
    with app.app_context():
        return cast(Schema, app.make_response(cast(Any, app.view_functions["document"]())).json)


def _call(call: Schema) -> Iterator[str]:
    yield " ".join(f"{call['summary']} {call.get('description', '')}".replace("<br/>", " ").split())
    scopes = _listed(f"`{each['token'][0]}`" for each in call["security"])
    takes = f" It takes {_kind(_body(call['requestBody']))}." if "requestBody" in call else ""
    answers = _listed(
        f"{status} with {_kind(_body(answer))}" if "content" in answer else status
        for status, answer in sorted(call["responses"].items())
        if status.startswith("2")
    )
    yield f"It needs the scope {scopes}.{takes} It answers {answers}."
    yield _table(
        ["Parameter", "Value", "Meaning"],
        (
            [f"`{each['name']}`", _kind(each["schema"]), each.get("description", "")]
            for each in call.get("parameters", [])
            if each["in"] == "query" or each.get("description")
        ),
    )


def _body(message: Schema) -> Schema:
    return cast(Schema, message["content"]["application/json"]["schema"])


def _keys(schema: Schema) -> str:
    is_input = schema.get("additionalProperties") is False  # an answer always has all its keys
    required = schema.get("required", []) if is_input else []
    return _table(
        ["Key", "Value", "Meaning"],
        (
            [
                f"`{key}`" + " (required)" * (key in required),
                _kind(each),
                each.get("description", ""),
            ]
            for key, each in schema.get("properties", {}).items()
        ),
    )


def _kind(schema: Schema) -> str:
    """Says in words which values a JSON schema allows."""
    match schema:
        case {"$ref": str(target)}:
            name = target.rpartition("/")[2]
            return f"[{name}](#{name.lower()})"
        case {"anyOf": list(kinds)}:
            return " or ".join(map(_kind, kinds))
        case {"enum": list(values)}:
            return ", ".join(f"`{each}`" for each in values)
        case {"const": value}:
            return f"`{value}`"
        case {"examples": list(values)}:
            return "text such as " + " or ".join(f"`{each}`" for each in values)
        case {"items": dict(item)}:
            return f"list of {_kind(item)}"
        case {"minimum": least, "maximum": most}:
            return f"{least:,.10g} to {most:,.10g}"
    kind = str(schema.get("type", "anything"))
    return {"string": "text", "boolean": "`true` or `false`"}.get(kind, kind)


def reasons() -> Iterator[str]:
    yield "# Reasons"
    yield (
        "Each event has one of these reasons. The log holds a refusal once, however long the "
        "visitor stays, and leaves out most views that were unfit to judge."
    )
    yield _table(
        ["Reason", "Result", "Meaning", "The visitor's hint"],
        ([f"`{each}`", each.result, each.words, each.sentence] for each in Reason),
    )


def _listed(items: Iterable[str], joint: str = "or") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:].rstrip('.')}."


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table without rows is left out."""
    if not (cells := [[cell.replace("|", r"\|") for cell in row] for row in rows]):
        return ""
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *cells])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
