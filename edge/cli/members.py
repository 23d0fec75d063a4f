"""`foveagate import` of a members' list, and `people --csv`."""

from argparse import Namespace

from edge.admin import members
from edge.admin.enrolment import Options
from edge.admin.setups import recogniser_of
from edge.cli.asking import agrees, go_ahead, listing
from edge.cli.context import actor, config_of, store_of, today
from edge.formats.spreadsheet import MAX_BYTES
from edge.terminal import Problems, count, progress, say, write_csv
from edge.vision.photos import files_under


def import_(arguments: Namespace) -> int:
    with arguments.file.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    problems = Problems()
    with store_of(arguments, create=False) as store:
        source = str(arguments.file)
        plan = members.preview(store, config_of(arguments), today(arguments), data, source)
        if arguments.photos:
            options = Options(twin=arguments.twin, same_person=arguments.same_person)
            photos = files_under(arguments.photos)
            members.add_photos(store, recogniser_of(store), plan, photos, options, progress)
    lines = _show(plan)
    for refusal in plan.refused:
        problems.report(refusal)
    if arguments.dry_run:
        return problems.status
    missing = plan.found.missing
    suspend = arguments.suspend_missing or bool(missing and agrees("Suspend them?"))
    if lines:
        go_ahead("Make these changes?")
    with store_of(arguments, create=True) as store:
        pins, snapshot = members.apply(store, actor(), plan, suspend, progress)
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


def export(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        write_csv(members.export(store, actor()))
    return 0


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
