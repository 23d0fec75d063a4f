"""The dialogue of `import` for a members' list."""

from pathlib import Path

from edge.admin.enrolment.batch import Options
from edge.admin.lists import members
from edge.cli import env
from edge.cli.asking import agrees, go_ahead, listing
from edge.formats.spreadsheet import MAX_BYTES
from edge.terminal import Problems, count, progress, say
from edge.training.setups import recogniser_of
from edge.vision.photos import files_under


def import_list(
    path: Path,
    photos: Path | None,
    suspend_missing: bool,
    dry_run: bool,
    twin: bool,
    same_person: bool,
) -> int:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    problems = Problems()
    with env.store() as store:
        plan = members.preview(store, env.config(), env.today(), data, str(path))
        if photos:
            options = Options(twin=twin, same_person=same_person)
            files = files_under(photos)
            members.add_photos(store, recogniser_of(store), plan, files, options, progress)
    lines = _show(plan)
    for refusal in plan.refused:
        problems.report(refusal)
    if dry_run:
        return problems.status
    missing = plan.found.missing
    suspend = suspend_missing or bool(missing and agrees("Suspend them?"))
    if lines:
        go_ahead("Make these changes?")
    with env.store(create=True) as store:
        pins, snapshot = members.apply(store, env.actor(), plan, suspend, progress)
    if missing:
        people = count(len(missing), "person", "people")
        say(f"Suspended {people}." if suspend else f"To suspend {people}, add --suspend-missing.")
    if lines:
        say(
            "The list is imported."
            + f" To undo this: foveagate restore {snapshot}" * bool(snapshot)
        )
    if pins:
        say("\nThese PINs are shown only this once. Give each person their own.")
        say("\n".join(f"{pin}  {account.person.name}" for account, pin in pins))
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
        say(f"No longer on the list: {listing([each.person.name for each in missing])}.")
    return lines
