"""Tries a broker's settings before they are saved."""

import tempfile
import time
from contextlib import closing
from pathlib import Path

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.settings.plans import Plan
from edge.config.keys import KEYS
from edge.errors import FoveagateError
from edge.hardware.mqtt import Connection, configured_account

WAIT_SECONDS = 10


def try_broker(actor: Actor, plan: Plan) -> str:
    """Logs in with the planned settings, and says so. It publishes nothing."""
    require_admin(actor)
    with tempfile.TemporaryDirectory() as folder:
        typed = {}
        for name, contents in plan.files.items():
            if (key := KEYS[name]).section == "mqtt":
                typed[key.field] = Path(folder, name)
                typed[key.field].write_text(contents, "utf-8")
        try:
            account = configured_account(plan.config.mqtt.model_copy(update=typed))
        except FoveagateError as error:
            raise type(error)(str(error).replace(f"{folder}/", "")) from None
    deadline = time.monotonic() + WAIT_SECONDS
    with closing(Connection(account)) as link:
        while not link.problem and time.monotonic() < deadline:
            if link.receive(0.1):
                return f"The broker at {account.host}:{account.port} lets this door in."
        hint = "; check mqtt.username and mqtt.password_file" * link.is_unauthorised
        raise FoveagateError((link.problem or link.about("does not answer")) + hint)
