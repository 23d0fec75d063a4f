"""The dialogue of `import` for a members' list."""

import json
import shlex
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from edge.access.cards import Notation
from edge.admin.enrolment.batch import Options
from edge.admin.lists import members
from edge.admin.lists.photos import add_photos
from edge.admin.people.access_summary import consent_text
from edge.admin.people.accounts import Issued
from edge.admin.undo import last_change
from edge.cli import env
from edge.cli.asking import agrees, ask, choose, go_ahead, listing, report_unanswered
from edge.cli.options import TypedLayout
from edge.cli.undo import tell_how_to_undo
from edge.errors import InputError, UsageError
from edge.formats.list_layout import ListLayout, Meaning, Question, folded
from edge.formats.members import Reading
from edge.formats.spreadsheet import MAX_BYTES
from edge.store.store import Store
from edge.terminal import Problems, count, note, progress, say
from edge.training.setups import recogniser_of
from edge.vision.photos import files_under


class Wishes(NamedTuple):
    """These are the options that say what is done with the list, once it has been read."""

    photos: Path | None
    consented: bool
    answers: dict[str, str]
    lapse_missing: bool
    force: bool
    dry_run: bool
    as_json: bool


def import_list(path: Path, layout: TypedLayout, wishes: Wishes, options: Options) -> int:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    problems, tell = Problems(), note if wishes.as_json else say
    with env.store() as store:
        reading = _settled(store, data, str(path), _said(layout))
        config, today = env.config(), env.today()
        plan = members.preview(store, config, today, reading, wishes.answers)
        if more := {} if wishes.dry_run else ask(plan.found.questions):
            plan = members.preview(store, config, today, reading, wishes.answers | more)
        if wishes.photos:
            files, confirm = files_under(wishes.photos), partial(_have_consented, wishes, problems)
            add_photos(store, recogniser_of(store), plan, files, options, confirm, progress)
    lines, missing, lapse = plan.lines(), plan.found.missing, wishes.lapse_missing
    shown = [] if wishes.as_json and not sys.stdin.isatty() else lines
    tell("\n".join([*_how_read(reading), *map(_in_words, shown), *_summary(plan, lines)]))
    report_unanswered(plan.found.questions, problems)
    for refusal in plan.refused:
        problems.report(refusal)
    pins: list[Issued] = []
    if not wishes.dry_run:
        lapse = lapse or bool(missing and agrees("Let them lapse?", default=True))
        if lines:
            go_ahead("Make these changes?")
        warning = None if wishes.force else plan.mass_lapse(lapse)
        if warning and not agrees(f"{warning} Is that right?"):
            raise InputError(f"nothing was changed. {warning} If that is right, add --force.")
        with env.store(create=True) as store:
            pins = members.apply(store, env.actor(), plan, lapse, progress, force=True)
            change = last_change(store)
        if missing:
            people = count(len(missing), "person", "people")
            tell(f"{people} lapsed." if lapse else f"To let {people} lapse, add --lapse-missing.")
        if lines:
            tell("The list is imported.")
        tell_how_to_undo(change)
    elif not wishes.force and (warning := plan.mass_lapse(lapse)):
        note(f"{warning} That needs --force.")
    if wishes.as_json:
        say("\n".join(map(json.dumps, _records(plan, lapse, pins))))
    elif pins:
        say("\nThese PINs are shown only this once. Give each person their own.")
        say("\n".join(map(_strip, pins)))
    return problems.status


def _have_consented(wishes: Wishes, problems: Problems) -> bool:
    question = f"{consent_text(env.config())}\nHas everybody in the photos agreed to that?"
    if wishes.consented or agrees(f"The list has no column consent. {question}"):
        return True
    remedy = "add a column consent, or give --consented if everybody in the photos has agreed"
    problems.report(InputError(f"no face is enrolled without its owner's consent; {remedy}"))
    return False


def _said(typed: TypedLayout) -> ListLayout:
    columns = dict.fromkeys(typed["ignored"], "ignored")
    for each in typed["columns"]:
        meaning, _, heading = map(str.strip, each.partition("="))
        if meaning not in set(Meaning) or not heading:
            raise UsageError(
                f'write --column like until="Paid to", with one of {", ".join(Meaning)} first'
            )
        if columns.setdefault(heading, meaning) != meaning:
            raise UsageError(f'the column "{heading}" is given two meanings')
    values: dict[str, dict[str, bool]] = {}
    for heading, word, means in typed["values"]:
        values.setdefault(folded(heading), {})[word] = means == "yes"
    for _, notation in typed["notations"]:
        if notation not in set(Notation):
            raise UsageError(f"--notation takes a heading, and one of {', '.join(Notation)}")
    return ListLayout.model_validate(
        {"columns": columns, "values": values, "notations": dict(typed["notations"])}
        | {"sheet": typed["sheet"], "encoding": typed["encoding"]}
        | {"hidden_rows": typed["hidden_rows"], "date_order": typed["date_order"]}
    )


def _settled(store: Store, data: bytes, source: str, said: ListLayout) -> Reading:
    """Asks about the file until nothing is open, or else names the options that would answer."""
    while asked := (reading := members.examine(store, data, source, said)).open_questions:
        if not sys.stdin.isatty():
            reading.members(_remedy)  # which raises, since a question is open
        answers = {each.key: choose(each.text, each.choices) for each in asked}
        said = said.answered(asked, answers)
    return reading


def _remedy(question: Question) -> str:
    heading = shlex.quote(question.heading)
    match question.topic:
        case "columns":
            meanings = ", ".join(each for each in question.choices if each != Meaning.IGNORED)
            return (
                f" Or give --ignore-column {heading}, or --column MEANING={heading} with one of "
                f"{meanings}."
            )
        case "values":
            option = f"--value {heading} {shlex.quote(question.value)}"
        case "notations":
            option = f"--notation {heading}"
        case "sheet":
            return " Or give --sheet and its name."
        case topic:
            option = f"--{topic.replace('_', '-')}"
    choices = "".join(f"\n  {key}: {words}" for key, words in question.choices.items())
    return f" Or give {option}, followed by one of these:{choices}"


def _how_read(reading: Reading) -> Iterator[str]:
    """Says what is not plain from the file itself."""
    renamed, words = [], reading.explained_words
    for each in reading.questions:
        if each.topic == "sheet" and len(each.choices) > 1:
            yield f'The sheet "{each.answer}" is read.'
        elif each.topic == "encoding":
            yield f"Its letters are read as {each.choices[each.answer or '']}"
        elif each.topic == "date_order":
            yield f"{each.choices[each.answer or '']} is read first in a date."
        elif each in words:
            meaning = each.choices[each.answer or ""]
            yield f'"{each.value}" under "{each.heading}" is read as: {meaning}.'
        elif each.topic == "columns" and each.answer not in (folded(each.heading), Meaning.IGNORED):
            renamed.append(f'"{each.heading}" as {each.answer}')
    if renamed:
        yield f"The door reads {', '.join(renamed)}."


def _in_words(line: members.Line) -> str:
    return f"{'New' if line.is_new else 'Changed'}: {line.name}{line.text and ': '}{line.text}"


def _summary(plan: members.ListImport, lines: list[members.Line]) -> Iterator[str]:
    yield from plan.remarks()
    new = sum(line.is_new for line in lines)
    changes = f"{new} to add and {len(lines) - new} to change" if lines else "nothing to change"
    yield f"The list has {count(len(plan.members.members), 'person', 'people')}, with {changes}."
    if missing := plan.found.missing:
        yield f"No longer on the list: {listing([plan.title(each) for each in missing])}."


def _records(plan: members.ListImport, lapse: bool, pins: list[Issued]) -> Iterator[dict[str, Any]]:
    entries = {entry.member.row: entry for entry in plan.found.entries}
    rows = [row for row, entry in entries.items() if plan.issues_pin(entry)]
    issued = dict(zip(rows, pins, strict=False))  # a dry run makes none
    for member in plan.members.members:
        result, changes = "left_out", []
        if entry := entries.get(member.row):
            changes = plan.changes(entry)
            result = "added" if not entry.account else "changed" if changes else "unchanged"
        record: dict[str, Any] = {"row": member.row, "name": member.name, "id": member.id}
        if each := issued.get(member.row):
            record |= {"number": each.account.person.number, "pin": each.pin}
        yield record | {"result": result, "changes": changes}
    for account in plan.found.missing * lapse:
        record = {"row": None, "name": account.person.name, "id": account.member_id}
        yield record | {"result": "lapsed", "changes": ["lapses"]}


def _strip(issued: Issued) -> str:
    account = issued.account
    text = f"{issued.pin}  {account.person.name}"
    text += f" (id {account.member_id})" * bool(account.member_id)
    return text + f", who types {issued.entry}" * account.rules.pin_alone
