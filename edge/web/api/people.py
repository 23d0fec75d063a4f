"""The API's routes for members, their cards and invitations, and guests."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from edge.access.rules import Account, Rules
from edge.admin.changes import NoSuchPersonError
from edge.admin.lists import single
from edge.admin.people import accounts, cards, identity, invitations
from edge.admin.people.terms import Terms, parse_terms, rules_under
from edge.admin.reports.event_log import stamp
from edge.errors import about
from edge.formats.members import Limit, Member
from edge.web.api.routes import (
    PEOPLE,
    READING,
    Body,
    Card,
    Created,
    DayOrTime,
    HoursText,
    Input,
    Name,
    PageSize,
    caller,
    checked,
    route,
    with_slashes,
)
from edge.web.site import site, store, today

# The column of a members' list for which each key stands.
_COLUMNS = {"cards": "card", "groups": "group", "start": "from"}
Number = Annotated[int, Field(ge=0, lt=10**9)]


class MemberPath(Input):
    id: Annotated[str, checked(lambda id: single.clean_id(with_slashes(id)))] = Field(
        description="Your own id, of up to 64 characters. Case and leading zeros do not count."
    )


class CardPath(Input):
    card: Card


class GuestPath(Input):
    number: Number


class PeopleQuery(Input):
    after: Number = Field(default=0, description="The `next` of the page before.")
    limit: PageSize = 100


class AnswerQuery(Input):
    answer: str = Field(
        default="",
        pattern="^(|new|same|number:[0-9]{1,9})$",
        description="Who this is, after a 409 has listed the `answers`.",
    )


class _Limits(Body):
    name: Name
    groups: list[Name] = Field(default=[], max_length=50, description="The names of their groups.")
    hours: HoursText | None = None
    start: DayOrTime | None = Field(
        default=None,
        alias="from",
        description="Their first day, or a time. Without an offset, it is in the door's zone.",
    )
    until: DayOrTime | None = Field(
        default=None, description="Their last day, which counts to its end, or a time."
    )

    def terms(self) -> Terms:
        typed = {"hours": self.hours, "start": self.start, "end": self.until}
        given: dict[str, Any] = {key: text or "none" for key, text in typed.items()}
        return parse_terms(store(), today(), **given)


class MemberChange(_Limits):
    """A key that is left out stays as it is, and null lifts a limit."""

    active: bool = Field(
        default=True,
        description="False lets the member lapse, and true ends that. It never ends a suspension.",
    )
    cards: list[Card] = Field(
        default=[],
        max_length=cards.MAX_CARDS,
        description="They replace the cards that the API or a list gave, but not an admin's.",
    )
    pin_alone: bool = Field(default=False, description="Their number and PIN are enough.")


class NewGuest(_Limits):
    once: bool = Field(default=False, description="The PIN works only once.")


class NewInvitation(Body):
    days: int = Field(default=invitations.DAYS, ge=1, le=invitations.MAX_DAYS)


class Person(BaseModel):
    id: str | None
    number: int = Field(description="The door's own, which they type before a PIN.")
    name: str
    active: bool
    suspended: bool = Field(description="Only an admin suspends somebody, or ends that.")
    cards: list[str]
    groups: list[str]
    hours: str | None
    start: str | None = Field(serialization_alias="from")
    until: str | None
    pin_alone: bool
    has_face: bool
    has_pin: bool


class ChangedPerson(Person):
    changes: list[str] = Field(description="In words. It is empty for a repeated call.")
    remarks: list[str] = Field(description="What was not done as asked, or needs an admin.")
    pin: str | None = Field(description="A PIN that this call has made. It is given only once.")


class People(BaseModel):
    people: list[Person]
    next: int | None = Field(description="It is null on the last page.")


class Invitation(BaseModel):
    id: str | None
    number: int
    until: str


class InvitationCode(Invitation):
    code: str = Field(description="The member types it at the door. It is given only once.")
    remarks: list[str]


class Invitations(BaseModel):
    invitations: list[Invitation]


@route("GET", "/members", READING)
def list_members(query: PeopleQuery) -> People:
    """List everybody who has a member id."""
    return _page(single.after(store(), query.after, query.limit + 1), query.limit)


@route("GET", "/members/<id>", READING)
def get_member(path: MemberPath) -> Person:
    """Read a member."""
    return _person(single.find(store(), path.id))


@route("PUT", "/members/<id>", PEOPLE)
def put_member(
    path: MemberPath, query: AnswerQuery, body: MemberChange
) -> ChangedPerson | Created[ChangedPerson] | None:
    """Add or change a member.

    The call follows the rules for a row of a members' list, and repeating it changes nothing. A
    newcomer who is not active is not stored, which gives 204. An erased id gives 409.

    Another name gives 409 too, if a face, PIN, card or invitation of the id's owner would pass to
    it, or if somebody else of that name had the id. The answer `same` renames the owner, and `new`
    lets them lapse and adds a new member.
    """
    terms, given = body.terms(), body.model_fields_set
    member = Member(
        body.name,
        path.id,
        tuple(body.groups),
        tuple(dict.fromkeys(body.cards)),
        terms["hours"],
        Limit(terms["first_day"], terms["first_time"]),
        Limit(terms["last_day"], terms["last_time"]),
        active=body.active if "active" in given else None,
        pin_alone=body.pin_alone,
    )
    columns = frozenset(_COLUMNS.get(key, key) for key in given)
    done = single.put(store(), caller(), site().config, today(), member, columns, query.answer)
    if not done.account:
        return None
    person = _changed(done.account, done.pin, done.changes, done.remarks)
    return Created(person) if done.is_new else person


@route("DELETE", "/members/<id>", PEOPLE)
def erase_member(path: MemberPath) -> None:
    """Erase a member for good.

    For a membership that has only ended, put `active` as false instead.
    """
    accounts.remove(store(), caller(), _token(path))


@route("DELETE", "/members/<id>/faces", PEOPLE)
def erase_faces(path: MemberPath) -> None:
    """Withdraw a member's consent, which erases their faces."""
    accounts.erase_faces(store(), caller(), _token(path))


@route("POST", "/members/<id>/pin", PEOPLE)
def make_pin(path: MemberPath) -> ChangedPerson:
    """Make a new PIN, in place of any that the member has."""
    return _changed(*accounts.new_pin(store(), caller(), _token(path)), ["gets a PIN"], [])


@route("POST", "/members/<id>/invitation", PEOPLE)
def invite_member(path: MemberPath, body: NewInvitation) -> Created[InvitationCode]:
    """Invite a member to enrol at the door.

    Any earlier invitation of theirs stops working.
    """
    account, code, until = invitations.invite(store(), caller(), _token(path), body.days)
    remarks = invitations.limits(store(), site().config)
    return Created(InvitationCode(**vars(_invitation(account, until)), code=code, remarks=remarks))


@route("DELETE", "/members/<id>/invitation", PEOPLE)
def revoke_invitation(path: MemberPath) -> None:
    """Revoke a member's invitation."""
    invitations.revoke(store(), caller(), _token(path))


@route("GET", "/invitations", PEOPLE)
def list_invitations() -> Invitations:
    """List the invitations that would still work."""
    pending = invitations.pending(store(), caller())
    return Invitations(invitations=[_invitation(*each) for each in pending])


@route("GET", "/cards/<card>", READING)
def get_cardholder(path: CardPath) -> Person:
    """Find out whose a card is."""
    return _person(cards.holder_of(store(), path.card))


@route("DELETE", "/cards/<card>", PEOPLE)
def revoke_card(path: CardPath) -> None:
    """Revoke a card that is lost.

    From then on only an admin can give it out, even if a member's `cards` still has it.
    """
    cards.revoke(store(), caller(), cards.holder_of(store(), path.card).person.token, path.card)


@route("GET", "/guests", READING)
def list_guests(query: PeopleQuery) -> People:
    """List those who have no member id, and enter by number and PIN alone."""
    return _page(accounts.guests(store(), query.after, query.limit + 1), query.limit)


@route("POST", "/guests", PEOPLE)
def add_guest(query: AnswerQuery, body: NewGuest) -> Created[ChangedPerson]:
    """Add a guest, who enters by number and PIN.

    A name that is known here gives 409, so a repeated call adds nobody unless it has an answer.
    """
    with about("groups"):
        terms = body.terms() | parse_terms(store(), today(), groups=body.groups)
    with about("until"):
        rules_under(terms, Rules())
    identity.require_unknown(store(), body.name, query.answer)
    issued = accounts.add(store(), caller(), body.name, terms, body.once)
    return Created(_changed(*issued, ["gets a PIN"], []))


@route("DELETE", "/guests/<number>", PEOPLE)
def erase_guest(path: GuestPath) -> None:
    """Erase a guest."""
    match accounts.guests(store(), path.number - 1, 1):
        case [guest] if guest.person.number == path.number:
            accounts.remove(store(), caller(), guest.person.token)
        case _:
            with about("number"):
                raise NoSuchPersonError(f"no guest has the number {path.number}")


def _token(path: MemberPath) -> str:
    return single.find(store(), path.id).person.token


def _person(account: Account) -> Person:
    rules = account.rules
    return Person(
        id=account.member_id,
        number=account.person.number,
        name=account.person.name,
        active=not rules.lapsed,
        suspended=rules.suspended,
        cards=list(account.cards),
        groups=[group.name for group in account.groups],
        hours=rules.hours.text if rules.hours else None,
        start=str(Limit(rules.first_day, rules.first_time)) or None,
        until=str(Limit(rules.last_day, rules.last_time)) or None,
        pin_alone=rules.pin_alone,
        has_face=bool(account.faces),
        has_pin=bool(account.pin_hash),
    )


def _changed(
    account: Account, pin: str | None, changes: list[str], remarks: list[str]
) -> ChangedPerson:
    return ChangedPerson(**vars(_person(account)), changes=changes, remarks=remarks, pin=pin)


def _page(found: list[Account], limit: int) -> People:
    people = list(map(_person, found[:limit]))
    return People(people=people, next=people[-1].number if len(found) > limit else None)


def _invitation(account: Account, until: float) -> Invitation:
    ends = stamp(until, site().config.clock.zone)
    return Invitation(id=account.member_id, number=account.person.number, until=ends)
