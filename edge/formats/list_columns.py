"""What the headings and the words of a members' list mean, where that is beyond doubt."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum

from edge.formats.list_dates import LIKE_A_DATE
from edge.formats.list_layout import ListLayout, Meaning, folded

NAMES = Meaning.NAME, Meaning.FIRST_NAME, Meaning.LAST_NAME
_OTHER_HEADINGS = {
    Meaning.NAME: "fullname membername",
    Meaning.FIRST_NAME: "givenname forename",
    Meaning.LAST_NAME: "familyname surname",
    Meaning.ID: "memberid memberno membernumber",
    Meaning.GROUP: "groups",
    Meaning.CARD: "cards cardnumber cardnumbers cardno fob fobnumber fobno",
    Meaning.FROM: "validfrom firstday activationdate activedate",
    Meaning.UNTIL: "validuntil validto lastday enddate expires expiry expirydate expiration "
    "expirationdate expiredate",
    Meaning.CONSENT: "faceconsent biometricconsent",
    Meaning.ACTIVE: "isactive enabled isenabled status membershipstatus memberstatus "
    "accountstatus userstatus membershipenabled",
    Meaning.INACTIVE: "archived isarchived disabled isdisabled deactivated suspended issuspended "
    "suspendedmember blocked banned barred lapsed expired cancelled canceled deleted terminated",
    Meaning.PIN_ALONE: "pinonly",
}
_OWN = {meaning.replace("_", ""): meaning for meaning in Meaning if meaning != Meaning.IGNORED}
_OTHER = {each: meaning for meaning, all in _OTHER_HEADINGS.items() for each in all.split()}
# These count only where no other column has their meaning. Beside its "Activation date", Paxton
# Net2 has a "Start date" that is the day of hiring.
_LAST_RESORT = {"startdate": Meaning.FROM, "userid": Meaning.ID}

_YES = {"yes", "y", "true", "x", "1", "ja", "oui", "si", "sí", "wahr", "vrai", "✓", "✔"}
_NO = {"no", "n", "false", "0", "none", "nein", "non", "nee", "falsch", "faux"}
_IN = {"active", "enabled", "current", "valid"}
_OUT = {
    *("inactive", "not active", "disabled", "deactivated", "archived", "deleted", "lapsed"),
    *("expired", "cancelled", "canceled", "terminated", "resigned", "left", "former"),
    *("suspended", "blocked", "banned", "barred", "frozen", "revoked", "deceased"),
}
_LIMIT_WORDS = re.compile(
    r"expir|valid|until|activ|aktiv|actief|actif|status|statut|estado|abled|archiv|suspen|block"
    r"|sperr|lapse|cancel|terminat|revok|renew|overdue|arrears|consent|gdpr|biometric|einwillig"
    r"|zustimm|gultig|ablauf|austritt|access|zutritt|schedule|timezone|time zone|permission|allow"
    r"|ende\b|kundig|\bfaces?\b"
    r"|\b(ends?|ending|start|starts|begins?|from|to|till|thru|through|bis|due|paid|leav\w+|left"
    r"|ban|banned|frozen|hold|lost|opt|hours?|times|days|doors?|groups?|gruppe|facility|site code"
    r"|cards?|fobs?|tokens?|badges?|rfid|uid|credentials?)\b"
)
# A column with one of these words in a cell of its own is a status, whatever its heading.
_STATUS = re.compile(
    r"(in|nie|ne|non? |nicht )?a[ck]t(i[vf]|ief|yw|tiv)\w{0,2}|attiv[oa]|ativ[oa]|(не)?актив\w+"
    r"|paused|on hold|overdue|unpaid|gekündigt|gesperrt|résiliée?|opgezegd|baja|scadut[oa]"
)
# This is enough of a date in any language, as in "03/2027" or "2027年3月31日".
_YEAR = re.compile(r"(?<![0-9])20[2-9][0-9](?![0-9])")
# Dates, a status, or yes and no, are no sign of a limit under these.
_HARMLESS_WORDS = re.compile(
    r"birth|geburt|\b(dob|born|join\w*|since|created|updated|modified|hired?|newsletter|e ?mail"
    r"|(tele)?phone|mobile|fax|address|gender|sex|last (login|visit|seen)"
    r"|notes?|comments?|department|floor)\b"
)


class _Claim(IntEnum):
    """This says why a column has a meaning. The first reason is the strongest."""

    SAID = 0
    REMEMBERED = 1
    OWN_HEADING = 2
    OTHER_HEADING = 3
    LAST_RESORT = 4


@dataclass
class Column:
    heading: str
    index: int
    cells: dict[int, str]  # by row
    meaning: Meaning | None = None  # None until the admin says

    @property
    def values(self) -> list[str]:
        """Gives the text of each cell that is not empty, without repeats."""
        return list(dict.fromkeys(filter(None, self.cells.values())))

    def place_of(self, text: str) -> str:
        """Names the first cell that has the text, as a message about it begins."""
        row = next(row for row, cell in self.cells.items() if text in cell)
        return f'row {row + 1}: in the column "{self.heading}",'

    def says(self, value: str) -> bool | None:
        """Tells whether a value lets in, consents or allows, or None if only the admin knows."""
        word = re.sub(r"\.0+$", "", folded(value))
        is_status = self.meaning in (Meaning.ACTIVE, Meaning.INACTIVE)
        if is_status and word in _IN | _OUT:
            return word in _IN
        if is_status and "status" in self.heading.lower() and (word.isdigit() or word == "x"):
            return None  # a code
        if word in _YES | _NO or (not word and self.meaning != Meaning.ACTIVE):
            return (word in _YES) != (self.meaning == Meaning.INACTIVE)
        return None


def usual_meaning(heading: str) -> Meaning | None:
    letters = _letters(heading)
    return _OWN.get(letters) or _OTHER.get(letters) or _LAST_RESORT.get(letters)


def heads_leavers(text: str) -> bool:
    """Says whether a line, such as "Former members", heads a list of those who have gone."""
    words = re.sub(r"\b(members?|staff|employees|people|users)\b|\W", " ", text.lower())
    return folded(words) in _OUT | {"ex", "past", "old", "leavers"}


def assign_meanings(columns: list[Column], said: ListLayout, remembered: ListLayout) -> None:
    """Gives each meaning to the column with the best claim. A tie is left to the admin."""
    claims: dict[Meaning, list[tuple[_Claim, Column]]] = defaultdict(list)
    for column in columns:
        heading, letters = folded(column.heading), _letters(column.heading)
        sources = (
            said.columns.get(heading),
            remembered.columns.get(heading),
            _OWN.get(letters),
            _OTHER.get(letters),
            _LAST_RESORT.get(letters),
        )
        claim = next((each for each in _Claim if sources[each]), _Claim.LAST_RESORT)
        meaning = sources[claim]
        if meaning == Meaning.ACTIVE and usual_meaning(heading) == Meaning.INACTIVE:
            meaning = Meaning.INACTIVE
        if meaning in (Meaning.IGNORED, Meaning.ACTIVE, Meaning.INACTIVE):
            column.meaning = meaning  # any number of columns may have these
        elif meaning:
            claims[meaning].append((claim, column))
        elif not _may_limit(column):
            column.meaning = Meaning.IGNORED
    for meaning, rivals in claims.items():
        strengths = [claim for claim, _ in rivals]
        for claim, column in rivals:
            if claim <= _Claim.REMEMBERED and meaning in (Meaning.CARD, Meaning.GROUP):
                column.meaning = meaning  # an admin may join several of these
            elif claim == min(strengths):
                column.meaning = meaning if strengths.count(claim) == 1 else None
            elif (
                claim == _Claim.LAST_RESORT or meaning in (*NAMES, Meaning.ID) or not column.values
            ):
                column.meaning = Meaning.IGNORED


def _letters(heading: str) -> str:
    """Keeps what counts in a heading. A number in brackets only tells two equal ones apart."""
    return re.sub(r"\([0-9]+\)$|[\W_]", "", heading.lower())


def _may_limit(column: Column) -> bool:
    """Judges an unknown column by its heading and, for other languages' sake, by what it holds."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\d_-]", " ", column.heading)
    words = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode().lower()
    values = {folded(each) for each in column.values}
    if not values or _LIMIT_WORDS.search(words) or values & _OUT:
        return bool(values)
    dates = sum(bool(LIKE_A_DATE.fullmatch(each) or _YEAR.search(each)) for each in column.values)
    is_status = values & _IN or any(map(_STATUS.fullmatch, values))
    is_telling = bool(is_status) or values <= _YES | _NO or 2 * dates >= len(values)
    return is_telling and not _HARMLESS_WORDS.search(words)
