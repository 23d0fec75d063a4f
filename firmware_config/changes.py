"""A change of settings that the console has asked for is on trial until the door and the console
have started with it. Until then, root keeps what each changed file held before.
"""

import json
import os
import time
from collections.abc import Callable

from edge.admin.system.privileged import OUTCOME, Apply, Outcome, State
from edge.config import config_text
from edge.config.reading import config_bytes, encode_like
from edge.errors import FoveagateError, in_words
from edge.paths import SYSTEM_CONFIG
from firmware_config import accounts, layout, packages, services, source
from firmware_config.board import CONFIG_TXT, identify
from firmware_config.choices import Choices
from firmware_config.settings import Settings
from firmware_config.system import CONFIG, RESTART_DUE, SetupError, System

_BEFORE = f"{layout.CHANGES}/before.json"
_WHO = {layout.DOOR: "The door", layout.WEB: "The console"}

Files = dict[str, bytes | None]


def apply(system: System, request: Apply, reply: Callable[[], None]) -> None:
    """Calls `reply` once the files are written, since the restarts end whoever has asked."""
    files = _changed_files(system, request)
    # An earlier change may still be waiting for its reboot, and so is no way back.
    before = {path: system.read(path) for path in files} | _before(system)
    texts = {path: data if data is None else data.hex() for path, data in before.items()}
    system.write(_BEFORE, json.dumps(texts).encode(), secret_of=os.getegid())
    _record(system, State.APPLYING)
    began = time.time()
    try:
        system.flag(RESTART_DUE)  # for a new secret or an edit by hand too
        services.place(system, files)
        reply()
        config = Settings.of(system).config
        has_started = services.start(system, config, _unaffected(files))
    except (SetupError, FoveagateError, OSError) as error:
        _take_back(system, _reason(system, error, f"--since=@{int(began)}"))
        return
    if has_started and not (CONFIG_TXT in before and config.lock.is_wired):
        _end_trial(system, State.APPLIED)
    else:
        _record(system, State.WAITS_FOR_REBOOT)


def settle(system: System) -> None:
    """Ends the trial of a change after a boot."""
    outcome = system.read(OUTCOME)
    state = outcome and Outcome.model_validate_json(outcome).state
    if state not in (State.APPLYING, State.WAITS_FOR_REBOOT):
        system.remove(_BEFORE)  # the power failed just before the trial began, or as it ended
        return
    reason = "The computer stopped while the change was being made."
    if state == State.WAITS_FOR_REBOOT:
        try:
            services.start(system, Settings.of(system).config)
        except (SetupError, FoveagateError) as error:
            reason = _reason(system, error, "--boot")
        else:
            _end_trial(system, State.APPLIED)
            return
    has_other_pins = CONFIG_TXT in _before(system)
    _take_back(system, reason)
    if has_other_pins:
        system.run("systemctl", "--no-block", "reboot")


def _changed_files(system: System, request: Apply) -> Files:
    old = config_text(system / CONFIG)
    secrets = request.secret_files(old, SYSTEM_CONFIG.parent, system.root)
    new = Settings.parse(encode_like(config_bytes(system / CONFIG), request.text))
    if new.config.mqtt.broker:
        packages.require_broker(system)
    files: Files = {str(path): data for path, data in secrets.items()}
    files = {**new.new_reader_key(system), **files}
    files |= layout.files(system, identify(system), source.HERE, new, Choices.of(system))
    return {path: data for path, data in files.items() if not system.holds(path, data)}


def _unaffected(files: Files) -> list[str]:
    """A restart of the broker would cut the other doors off."""
    broker = [] if layout.BROKER_CONFIG in files else [layout.BROKER]
    return [*services.WATCHERS, *broker]


def _take_back(system: System, reason: str) -> None:
    before = _before(system)
    try:
        system.flag(RESTART_DUE)
        services.place(system, before)
        services.start(system, Settings.of(system).config, _unaffected(before))
    except (SetupError, FoveagateError, OSError) as error:
        reason += f" Going back failed too: {in_words(error)}."
    _end_trial(system, State.TAKEN_BACK, reason)


def _reason(system: System, error: Exception, period: str) -> str:
    if not isinstance(error, services.StartError):
        return in_words(error)
    own_lines = f"_SYSTEMD_UNIT={error.unit}", period, "--quiet", "--lines=3", "--output=cat"
    said = " ".join(dict.fromkeys(system.ask("journalctl", *own_lines).splitlines()))
    return f"{_WHO.get(error.unit, error.unit)} did not start with it. {said}".strip()


def _before(system: System) -> Files:
    texts = json.loads(system.read(_BEFORE) or b"{}")
    return {path: text if text is None else bytes.fromhex(text) for path, text in texts.items()}


def _end_trial(system: System, state: State, reason: str = "") -> None:
    _record(system, state, reason)
    system.remove(_BEFORE)


def _record(system: System, state: State, reason: str = "") -> None:
    outcome = Outcome(state=state, reason=reason).model_dump_json().encode()
    system.write(OUTCOME, outcome, secret_of=accounts.door_ids(system)[1])
