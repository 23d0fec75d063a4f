"""The dialogue of `import` for a members' list."""

from functools import partial
from pathlib import Path

from edge.admin.enrolment.batch import Options
from edge.admin.lists import members
from edge.admin.people.accounts import namesake_titles
from edge.admin.undo import last_change
from edge.cli import env
from edge.cli.asking import agrees, ask, go_ahead, listing, report_unanswered
from edge.cli.undo import tell_how_to_undo
from edge.formats.spreadsheet import MAX_BYTES
from edge.terminal import Problems, count, progress, say
from edge.training.setups import recogniser_of
from edge.vision.photos import files_under


def import_list(
    path: Path,
    photos: Path | None,
    lapse_missing: bool,
    answers: dict[str, str],
    dry_run: bool,
    twin: bool,
    same_person: bool,
) -> int:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    problems = Problems()
    with env.store() as store:
        preview = partial(members.preview, store, env.config(), env.today(), data, str(path))
        plan = preview(answers)
        if more := {} if dry_run else ask(plan.found.questions):
            plan = preview(answers | more)
        if photos:
            options = Options(twin=twin, same_person=same_person)
            files = files_under(photos)
            members.add_photos(store, recogniser_of(store), plan, files, options, progress)
    lines = _show(plan)
    report_unanswered(plan.found.questions, problems)
    for refusal in plan.refused:
        problems.report(refusal)
    if dry_run:
        return problems.status
    missing = plan.found.missing
    lapse = lapse_missing or bool(missing and agrees("Let them lapse?"))
    if lines:
        go_ahead("Make these changes?")
    with env.store(create=True) as store:
        pins, change = members.apply(store, env.actor(), plan, lapse, progress), last_change(store)
        namesakes = namesake_titles(store)
    if missing:
        people = count(len(missing), "person", "people")
        say(f"{people} lapsed." if lapse else f"To let {people} lapse, add --lapse-missing.")
    if lines:
        say("The list is imported.")
    tell_how_to_undo(change)
    if pins:
        say("\nThese PINs are shown only this once. Give each person their own.")
        for account, pin in pins:
            is_shared = account.member_id and account.person.token in namesakes
            say(f"{pin}  {account.person.name}" + f" (id {account.member_id})" * bool(is_shared))
    return problems.status


def _show(plan: members.ListImport) -> list[members.Line]:
    lines = plan.lines()
    new = sum(line.is_new for line in lines)
    shown = [
        f"{'New' if is_new else 'Changed'}: {name}{text and ': '}{text}"
        for name, is_new, text in lines
    ]
    listed = count(len(plan.members.members), "person", "people")
    changes = f"{new} to add and {len(lines) - new} to change" if lines else "nothing to change"
    say("\n".join([*shown, *plan.remarks(), f"The list has {listed}, with {changes}."]))
    if missing := plan.found.missing:
        say(f"No longer on the list: {listing([plan.title(each) for each in missing])}.")
    return lines
