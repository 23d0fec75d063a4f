"""A change of settings restarts the console. These functions carry the logins across that."""

import time
from contextlib import suppress
from pathlib import Path

from flask import Flask
from pydantic import BaseModel

from edge.admin.system.privileged import Privileged, State
from edge.files import replacing
from edge.store.admins import Admin
from edge.web.site import Login, Notice, Site

MAX_SECONDS = 600


class _Handover(BaseModel):
    written: float
    secret_key: str
    logins: dict[str, tuple[Admin, float, float, list[Notice]]]


def hand_over(app: Flask, site: Site) -> None:
    """Call it once the app serves no more. A stop for any other reason ends every login."""
    outcome = Privileged(site.config_path).outcome()
    if outcome and outcome.state is State.APPLYING:
        kept = {
            key: (login.admin, login.began, login.seen, login.notices)
            for key, login in app.extensions["logins"].copy().items()
            if not login.code
        }
        handover = _Handover(written=time.monotonic(), secret_key=str(app.secret_key), logins=kept)
        with suppress(OSError), replacing(_file(app, site)) as file:
            file.write(handover.model_dump_json().encode())


def take_over(app: Flask, site: Site) -> None:
    """The file serves once, and not after a reboot, which starts the monotonic clock again."""
    with suppress(OSError, ValueError):
        data = _file(app, site).read_bytes()
        _file(app, site).unlink()
        found = _Handover.model_validate_json(data)
        if 0 <= time.monotonic() - found.written < MAX_SECONDS:
            app.secret_key = found.secret_key
            for key, (admin, began, seen, notices) in found.logins.items():
                app.extensions["logins"][key] = Login(admin, began, seen, notices=notices)


def _file(app: Flask, site: Site) -> Path:
    return site.folder / f"logins-{'local' if app.config['LOCAL'] else 'network'}.json"
