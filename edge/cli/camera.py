"""The door's own view, for commands that need it."""

from argparse import Namespace
from collections.abc import Callable

from edge.admin.capture import borrowed_frames
from edge.cli.context import config_of, state_of
from edge.errors import DoorDownError
from edge.hardware.cameras import camera_frames
from edge.hardware.frames import Frames
from edge.hardware.sockets import asker


def door_frames(arguments: Namespace, prompt: Callable[[], str | None]) -> Frames:
    """Through the service if it runs, since a camera has one owner."""
    ask = asker(state_of(arguments), "admin")
    try:
        ask("health")
    except DoorDownError:
        return camera_frames(config_of(arguments).camera)
    return borrowed_frames(ask, prompt)
