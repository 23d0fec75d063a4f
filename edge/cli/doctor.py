"""`foveagate doctor`: what works, and what to do about what does not."""

from argparse import Namespace
from functools import partial

from edge.admin.checkup import checkup
from edge.cli.context import config_of, handed_back, state_of
from edge.cli.spoof import spoof_check
from edge.demo.drawing import draw_person
from edge.door.timing import time_visit
from edge.terminal import result


def doctor(arguments: Namespace) -> int:
    if arguments.spoof:
        return spoof_check(arguments)
    config, status = config_of(arguments), 0
    timer = partial(time_visit, [draw_person(1, shot) for shot in range(6)])
    with handed_back(state_of(arguments)) as state:
        for part, ok, text in checkup(state, config, timer, arguments.offline):
            line = f"{'ok' if ok else 'FAULT':5} {part}: {text}"
            result(arguments.json, {"part": part, "ok": ok, "text": text}, line)
            status |= not ok
    return status
