"""The door's own view, for commands that need it."""

from argparse import Namespace
from collections.abc import Callable

from edge.admin.capture import borrowed_frames
from edge.admin.modes import health
from edge.cli.context import config_of, running_door
from edge.hardware.cameras import camera_frames
from edge.hardware.frames import Frames


def door_frames(arguments: Namespace, prompt: Callable[[], str | None]) -> Frames:
    """Through the service if it runs, since a camera has one owner."""
    if health(ask := running_door(arguments)):
        return borrowed_frames(ask, prompt)
    return camera_frames(config_of(arguments).camera)
