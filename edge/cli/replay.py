"""`foveagate replay`: recorded visits, tried on a simulated door."""

from argparse import Namespace
from pathlib import Path

from edge.access.cards import parse_card
from edge.access.decision import Decision
from edge.access.keypad import MAX_DIGITS, PIN_DIGITS
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.admin.setups import gallery_cache
from edge.cli.context import config_of, store_of
from edge.config import Config
from edge.door import replay as visits
from edge.door.learning import Learner
from edge.errors import UsageError
from edge.hardware.clock import parse_moment
from edge.hardware.recordings import recorded_frames
from edge.terminal import Problems, count, note, progress, result


def replay(arguments: Namespace) -> int:
    config, pin = _config(arguments), _pin(arguments.pin)
    card = None if arguments.card is None else parse_card(arguments.card)
    moment = parse_moment(arguments.at or "now", config.clock.zone)
    problems = Problems()
    with store_of(arguments, create=False) as store:
        cache = gallery_cache(store)
        config.door.require_liveness(cache.recogniser.liveness is not None)
        learner = Learner(store.folder, cache.recogniser, config)
        if not store.people.count():
            note(f"Nobody is enrolled in {store.folder}.")
        for visit in progress(arguments.visits, "visits"):
            outcome = visits.Outcome(Decision(0, Reason.UNREADABLE), 0, [])
            with problems.reported():
                frames = progress(recorded_frames(Path(visit)), "frames")
                outcome = visits.replay(
                    frames, config, store, cache, lambda: moment, pin=pin, card=card
                )
            decision, text = outcome.decision, f"{visit}: {in_words(outcome)}"
            record: dict[str, object] = {
                "visit": visit,
                "granted": decision.granted,
                "person": decision.person.name if decision.granted and decision.person else None,
                "reason": decision.reason,
                "frames": outcome.frames,
            }
            if arguments.learn:
                if outcome.sample:
                    learner.offer(*outcome.sample, moment.date())
                record["learned"] = learned = bool(outcome.sample and learner.drain())
                text += "; learned this face" * learned
            result(arguments.json, record, text)
    return problems.status


def in_words(outcome: visits.Outcome) -> str:
    frames = count(outcome.frames, "frame", "frames")
    if outcome.relay and (person := outcome.decision.person):
        (opened, _), (closed, _) = outcome.relay
        return f"unlocked for {person.name} after {frames}; relay on for {closed - opened:.1f} s"
    return f"stayed locked for {frames} ({outcome.decision.reason.explanation})"


def _config(arguments: Namespace) -> Config:
    config = config_of(arguments)
    if arguments.learn and not config.door.learn:
        raise UsageError("--learn needs learn = true under [door] in the configuration")
    if not arguments.policy:
        return config
    policy = {"policy": frozenset(map(Policy, arguments.policy)), "face_alone_hours": None}
    return config.model_copy(update={"door": config.door.model_copy(update=policy)})


def _pin(typed: str | None) -> str | None:
    if typed is None:
        return None
    digits = "".join(typed.split())
    if not (digits.isascii() and digits.isdigit() and PIN_DIGITS <= len(digits) <= MAX_DIGITS):
        raise UsageError(f"--pin takes the {PIN_DIGITS} digits of a PIN")
    return digits
