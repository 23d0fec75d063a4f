"""`doctor --spoof` tests whether this door's own camera tells a face from a picture of one."""

from edge.admin.system.spoof_check import SECONDS, Tally, watch
from edge.cli import env
from edge.cli.asking import wait_for_enter
from edge.errors import UsageError
from edge.terminal import note, result
from edge.training.setups import recogniser_of

MIN_FRAMES = 20
_MOVE = "Move it near and far, and tilt it, with its edges in view and out of view."
_TRIALS = {
    "your face": "Stand at the door, look at the camera, and turn your head a little.",
    "a print": f"Hold up a life-size colour print of a face, with your own out of view. {_MOVE}",
    "a phone video": f"Play a video of a face on a phone, at full brightness. {_MOVE}",
}
_OFFER = (
    "Both pictures were refused. For a live face to open this door alone, add face to door.policy "
    "or set door.face_alone_hours. Repeat this check after moving the camera or lamp."
)


def spoof_check(as_json: bool) -> int:
    with env.store() as store:
        recogniser = recogniser_of(store)
    if not recogniser.liveness:
        raise UsageError("the spoof check needs the networks; run `foveagate models install`")
    passed = True
    for shown, instruction in _TRIALS.items():
        wait_for_enter(f"{instruction} This takes {SECONDS:.0f} s.")
        frames = env.door_frames(f"Test: show {shown}".__str__)
        ok, verdict = _verdict(shown, tally := watch(frames, env.config(), recogniser))
        text = f"{tally.live} of {tally.judged} frames seemed live; {verdict}"
        line = f"{'ok' if ok else 'FAULT':5} {shown}: {text}"
        result(as_json, {"part": shown, "ok": ok, "text": text}, line)
        passed &= ok
    note(_OFFER if passed else 'Keep the policy "face+pin" at this door.')
    return int(not passed)


def _verdict(shown: str, tally: Tally) -> tuple[bool, str]:
    real = shown == "your face"
    if tally.opens and not real:
        return False, "it would open the door"
    if tally.judged < MIN_FRAMES:
        return False, "too few to tell, so come closer and try again"
    if real and not tally.opens:
        return (
            False,
            "residents would be locked out; light the face evenly, without glare, in colour",
        )
    return True, "accepted" if real else "refused"
