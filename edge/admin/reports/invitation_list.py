"""Invitations as JSON and as a table."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import Any

from edge.admin.people.invitations import Invited, Pending
from edge.admin.reports.event_log import plain_time, stamp
from edge.formats import spreadsheet


def record_of(each: Invited | Pending, zone: tzinfo | None) -> dict[str, Any]:
    account = each.account
    code = {"code": each.code} if isinstance(each, Invited) else {}
    person = {"name": account.person.name, "number": account.person.number}
    return person | {"id": account.member_id, **code, "until": stamp(each.until, zone)}


def csv_lines(found: Iterable[Invited | Pending], zone: tzinfo | None) -> Iterator[str]:
    """Gives a table from which a mail program can send each member their code."""
    rows: list[list[object]] = [["name", "number", "id", "code", "until"]]
    for record in (record_of(each, zone) for each in found):
        name, id = (record[key] and spreadsheet.as_text(record[key]) for key in ("name", "id"))
        rows.append([name, record["number"], id, record.get("code"), plain_time(record["until"])])
    return spreadsheet.csv_lines(rows)
