"""What the door would do with one picture, why, and what to do about it."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from edge.access.authorise import Claim, authorise
from edge.access.observation import FaceCredential
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.rules import Account
from edge.admin.people.access_summary import SET_CLOCK, when
from edge.admin.reports.diagram import diagram
from edge.arrays import Picture
from edge.config import Config
from edge.errors import InputError
from edge.hardware.clock import Clock, WallClock
from edge.recognition.analysis import FrameAnalyser
from edge.recognition.crops import SIDE, make_crop, read_crop
from edge.recognition.gallery import Match
from edge.recognition.orientation import turn_in_words, turn_needed
from edge.recognition.presentation import Verdict
from edge.recognition.recogniser import Recogniser, is_legible_template
from edge.recognition.stills import sight, sole_face
from edge.store.faces import Origin
from edge.store.situation import read_situation
from edge.store.store import Store
from edge.store.templates import Templates
from edge.training.intake import NewFace, crop_face
from edge.training.setups import ILLEGIBLE, gallery_cache

OTHER_LIGHT = 1.4  # times as bright, in all or on one side
FEW_FACES = 3
_ADD = (
    "If this is somebody who is enrolled, add this face to them, and the door will know the look."
)
_SEE_RULES = "If that is wrong, change their access."
# The cause, and what to do. {name} is the person, and {when} their rules.
_TEXTS = {
    Reason.NO_FACE: ("No face was found.", "Stand an arm's length from the camera, and face it."),
    Reason.TOO_FAR: ("The face is too far away.", "Come closer, to about an arm's length."),
    Reason.NOT_FACING: (
        "The face is turned away.",
        "Look at the camera, or mount it at eye level.",
    ),
    Reason.TOO_DARK: ("The face is too dark.", "Light the face from the front."),
    Reason.TOO_BRIGHT: ("The face is too bright.", "Shade the spot where people stand."),
    Reason.BLURRED: ("The face is blurred.", "Hold still, and clean or focus the lens."),
    Reason.COVERED: ("The face is covered or unclear.", "Take off any mask or sunglasses."),
    Reason.NOT_LIVE: (
        "The face looks like a picture, and not like a live person.",
        "If it is a person, give the face an even light with no glare, and clean the lens.",
    ),
    Reason.UNKNOWN: ("The face is not close enough to anybody who is enrolled.", _ADD),
    Reason.AMBIGUOUS: (
        "The face is about as close to two people, and no PIN can settle it.",
        "Give both a PIN. If one person is enrolled twice, remove one of the two.",
    ),
    Reason.CARD_NEEDED: ("This door opens only with a card.", "Show the card first."),
    Reason.NO_PIN: ("{name} needs a PIN and has none.", "Make them a new PIN."),
    Reason.SUSPENDED: ("{name} is suspended.", "To let them in again, end the suspension."),
    Reason.LAPSED: ("{name} has lapsed.", "They are back when the members' list has them again."),
    Reason.NOT_YET_VALID: ("Access for {name} has not begun. {when}.", _SEE_RULES),
    Reason.EXPIRED: ("Access for {name} has ended. {when}.", _SEE_RULES),
    Reason.OUTSIDE_HOURS: ("It is outside the hours of {name}. {when}.", _SEE_RULES),
    Reason.WRONG_DOOR: ("{name} is in no group that may use this door.", _SEE_RULES),
    Reason.HOLIDAY: ("It is a public holiday, on which {name} may not enter.", _SEE_RULES),
    Reason.CLOSED: ("It is a closure date, on which {name} may not enter.", _SEE_RULES),
    Reason.CLOCK_UNSET: (
        "Access for {name} depends on the time, and the clock is not set.",
        SET_CLOCK,
    ),
    Reason.LOCKED_DOWN: ("The door is in lockdown.", "End the lockdown."),
}


class Explanation(NamedTuple):
    png: bytes
    reason: Reason
    verdict: str
    cause: str
    advice: str
    details: str  # the scores
    people: frozenset[str]  # the tokens of all whom it may show or name
    face: NewFace | None  # ready to be enrolled, if it is fit for that
    named: tuple[Person, ...] = ()  # whose face it is, or is likely to be

    def is_current(self, store: Store) -> bool:
        """An explanation is outdated once one of its people, or their faces, have been erased."""
        return sum(bool(each.faces) for each in store.people.among(self.people)) == len(self.people)


def explain(
    store: Store,
    recogniser: Recogniser,
    config: Config,
    picture: Picture,
    at_door: bool,
    clock: WallClock | None = None,
) -> Explanation:
    """Judges a picture as the door would, had its own camera taken it."""
    gallery = gallery_cache(store, recogniser).gallery()
    seen = FrameAnalyser(config, recogniser, lambda: gallery).analyse(picture, 0)
    sighting = sight(picture, recogniser, seen.track.face if seen.track else None)
    match, reason, account = seen.match, seen.issue, None
    if sighting and not seen.verdict:
        match = gallery.match(sighting.probe, config.door.security)
    if sighting and not seen.track:  # a closer search than the door's has found a face
        reason = Reason.TOO_FAR
    if not reason:
        live = seen.verdict is not None and seen.verdict.is_live
        reason, account = _decide(store, config, match, live, clock or Clock(config.clock))
    nearest = match.candidates[0].person if match.candidates else None
    verdict, cause, advice = _in_words(reason, account, match)
    template = nearest and Templates(store, recogniser.fingerprint).template(nearest.token)
    if seen.issue and (degrees := turn_needed(picture, recogniser.detector)):
        cause, advice = _turned(degrees, config.camera.rotation if at_door else None)
    elif match.likely and nearest and template and not is_legible_template(template):
        cause, advice = f"{nearest.name}: {ILLEGIBLE}.", ""
    elif sighting and nearest and advice == _ADD:
        cause += _difference(make_crop(picture, sighting.face), nearest, store)

    face = None
    if not (at_door and seen.verdict is Verdict.PICTURE):
        with suppress(InputError):
            origin = Origin.CAMERA if at_door else Origin.PHOTO
            face = crop_face(sole_face(picture, recogniser), "this face", origin, recogniser)
    return Explanation(
        diagram(picture, sighting, template, recogniser),
        reason,
        verdict,
        cause,
        advice,
        _details(match, recogniser, config, at_door),
        frozenset(each.token for each in (*match.likely, *(c.person for c in match.candidates))),
        face,
        (match.certain,) if match.certain else match.likely,
    )


def _decide(
    store: Store, config: Config, match: Match, live: bool, clock: WallClock
) -> tuple[Reason, Account | None]:
    """A face that is asked for its PIN is refused now if the right PIN would be refused too."""
    people = [match.certain] if match.certain else match.likely
    accounts = tuple(filter(None, (store.people.get(person.token) for person in people)))
    if not accounts:
        return Reason.UNKNOWN, None
    face = FaceCredential(0, 0, match.certain, match.likely, live, moved=True)
    situation = read_situation(store, config, clock())
    reason = authorise(Claim(0, accounts, face), situation).reason
    if reason is Reason.UNKNOWN and situation.keypad:  # which is all that the visitor is told
        reason = Reason.NO_PIN
    if reason is Reason.PIN_NEEDED and len(accounts) == 1:
        with_pin = authorise(Claim(0, accounts, face, pin=True), situation)
        reason = reason if with_pin.granted else with_pin.reason
    return reason, accounts[0]


def _in_words(reason: Reason, account: Account | None, match: Match) -> tuple[str, str, str]:
    """Gives the verdict, its cause and what to do."""
    name = account.person.name if account else ""
    if reason is Reason.RECOGNISED:
        return f"Recognised as {name}. The door would open.", "", ""
    if reason is Reason.PIN_NEEDED and match.certain:
        return f"Recognised as {name}. The door would open with their PIN.", "", ""
    if reason is Reason.PIN_NEEDED:
        names = " or ".join(person.name for person in match.likely)
        verdict = f"The door would ask for a PIN, and take that of {names}."
        if match.reason is Reason.AMBIGUOUS or match.likely[0].twin:
            return verdict, "The face could be that of more than one person.", ""
        return verdict, "The face is close enough with a PIN, but not alone.", _ADD
    cause, advice = _TEXTS.get(reason, (f"{reason.words}.", ""))
    rules = f"Their access is: {when(account)}" if account else ""
    if account and not match.certain:
        cause = f"The face is likely that of {{name}}, but it is not certain. {cause}"
    return "The door would stay locked.", cause.format(name=name, when=rules), advice


def _turned(degrees: int, rotation: int | None) -> tuple[str, str]:
    """Gives the cause and what to do. A photo has no `rotation`, which is the camera's."""
    cause = f"The picture is {turn_in_words(degrees)}."
    if rotation is None:
        return cause, f"Turn it {degrees} degrees clockwise."
    wanted = (rotation + degrees) % 360
    return cause, f"Set rotation = {wanted} in the camera's settings."


def _difference(crop: bytes, nearest: Person, store: Store) -> str:
    """Says what sets this view apart from the nearest person's enrolled faces."""
    lights = []
    for face in store.faces.enrolled(nearest.token):
        with suppress(InputError):
            lights.append(_light(face.crop))
    if not lights:
        return ""
    brighter, to_one_side = (np.array(_light(crop)) / lights).T
    theirs = f"the faces of {nearest.name}, who is the nearest"
    if brighter.min() > OTHER_LIGHT or brighter.max() < 1 / OTHER_LIGHT:
        return f" It is much {'brighter' if brighter[0] > 1 else 'darker'} than {theirs}."
    if to_one_side.min() > OTHER_LIGHT:
        return f" It is lit more from one side than {theirs}."
    if len(lights) < FEW_FACES:
        return f" The door has few faces of {nearest.name}, who is the nearest."
    return " Other glasses, a new beard or another camera can be the cause."


def _light(crop: bytes) -> tuple[float, float]:
    """Gives the face's mean level, and that of its brighter half over the other's."""
    middle = slice(SIDE // 3, 2 * SIDE // 3)
    grey = cv2.cvtColor(read_crop(crop), cv2.COLOR_BGR2GRAY)[middle, middle]
    dim, bright = sorted(float(half.mean()) + 1 for half in np.hsplit(grey, 2))
    return (dim + bright) / 2, bright / dim


def _details(match: Match, recogniser: Recogniser, config: Config, at_door: bool) -> str:
    parts = [
        f"The best candidate, {person.name}, scores {score:.2f}; a face alone takes "
        f"{recogniser.calibration.certain[config.door.security]:.2f}."
        for person, score in match.candidates[:1]
    ]
    if not at_door:
        parts.append("The photo is judged as if the door's camera had taken it.")
    return " ".join([*parts, "The door itself needs several frames to agree."])
