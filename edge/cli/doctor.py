"""`foveagate doctor`: what works, and what to do about what does not."""

import re
import sqlite3
import statistics
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from edge.admin import diagnostics
from edge.admin.diagnostics import Finding
from edge.admin.setups import recogniser_of
from edge.cli.context import config_of, state_of, store_of
from edge.cli.output import count, result
from edge.cli.spoof import spoof_check
from edge.config import Config
from edge.demo.drawing import draw_person
from edge.errors import DoorDownError, FoveagateError, HardwareError
from edge.hardware.board import system_path
from edge.hardware.cameras import camera_frames
from edge.hardware.keypads import Keypads
from edge.hardware.locks import LED_LABEL, open_lock, require_kernel_timer
from edge.hardware.panel import Panel
from edge.hardware.sockets import asker
from edge.recognition.cache import GalleryCache
from edge.store.accounts import Accounts
from edge.store.database import cause
from edge.store.people import Store

SLOWEST_FRAME = 0.5  # seconds; at twice this, every frame is stale


def doctor(arguments: Namespace) -> int:
    if arguments.spoof:
        return spoof_check(arguments)
    status = 0
    for part, ok, text in _findings(arguments, config_of(arguments)):
        line = f"{'ok' if ok else 'FAULT':5} {part}: {text}"
        result(arguments.json, {"part": part, "ok": ok, "text": text}, line)
        status |= not ok
    return status


def _findings(arguments: Namespace, config: Config) -> Iterator[Finding]:
    def with_store(check: Callable[[Store, Config], str]) -> str:
        with store_of(arguments, create=False) as store:
            return check(store, config)

    yield _tried("store", lambda: with_store(_store))
    yield _tried("networks", lambda: with_store(_networks))
    yield _tried("policy", lambda: with_store(_policy))
    yield _tried("frame", lambda: with_store(_frame))
    yield diagnostics.of_disk(state_of(arguments))
    if arguments.offline:
        return
    yield _tried("PINs", lambda: with_store(_pins))
    yield diagnostics.of_clock(config)
    yield diagnostics.of_temperature()
    with suppress(DoorDownError):  # while it runs, the hardware is its own
        yield from diagnostics.of_service(asker(state_of(arguments), "admin")("health"))
        yield _tried("lock", lambda: _lock(config, running=True))
        return
    yield _tried("camera", lambda: _camera(config))
    yield _tried("lock", lambda: _lock(config, running=False))
    yield _tried("GPIO", lambda: _panel(config))
    if config.keypad.usb:
        yield _tried("keypad", _keypad)


def _tried(part: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(part, True, check())
    except sqlite3.Error as error:
        return Finding(part, False, cause(error))
    except (FoveagateError, OSError) as error:
        return Finding(part, False, str(error))


def _store(store: Store, config: Config) -> str:
    store.require_whole()
    if store.folder.exists():
        try:
            tempfile.TemporaryFile(dir=store.folder).close()
        except OSError as error:
            raise FoveagateError(
                f"{store.folder} cannot be written ({error.strerror}); use sudo, or if the card "
                "has turned read-only, make a backup and replace it"
            ) from None
    return f"{count(len(store.people()), 'person', 'people')} in {store.folder}"


def _networks(store: Store, config: Config) -> str:
    installed = recogniser_of(store).verifies
    return "intact" if installed else "not installed; `foveagate models install` adds them"


def _policy(store: Store, config: Config) -> str:
    config.require_inputs()
    config.door.require_liveness(recogniser_of(store).is_live is not None)
    return config.door.policy


def _pins(store: Store, config: Config) -> str:
    users = [a for a in Accounts(store).everybody() if config.asks_for_pins or a.relies_on_pin]
    pinless = [account for account in users if not account.pin_hash]
    if users and not config.has_keypad:
        raise FoveagateError(f"{users[0].person.name} needs a PIN; set a [keypad] to type it on")
    if pinless:
        people = count(len(pinless), "person needs a PIN and has", "people need a PIN and have")
        raise FoveagateError(f"{people} none; run `foveagate pin --missing`")
    return "everybody who needs one has one"


def _frame(store: Store, config: Config) -> str:
    """Every stage, on a drawn face, so that nobody need stand at the door."""
    recogniser, times = recogniser_of(store), []
    gallery, picture = GalleryCache(store, recogniser).gallery(), draw_person(1, 0)
    for _ in range(7):
        start = time.perf_counter()
        faces = recogniser.locator.faces(picture)
        if not faces:
            raise FoveagateError("no face is found in the test picture; install Foveagate again")
        recogniser.quality_issue(picture, faces[0])
        if recogniser.is_live:
            recogniser.is_live(picture, faces[0])
        gallery.match(recogniser.describe(picture, faces[0]))
        times.append(time.perf_counter() - start)
    text = f"{statistics.median(times) * 1000:.0f} ms to judge one"
    if statistics.median(times) > SLOWEST_FRAME:
        raise HardwareError(
            f"{text}, too slow; check the power supply, the heat and other programs"
        )
    return text


def _camera(config: Config) -> str:
    with closing(camera_frames(config.camera)) as frames:
        height, width = next(frames).picture.shape[:2]
    return f"{width}x{height} frames; the service is not running"


def _lock(config: Config, running: bool) -> str:
    lock = config.lock
    if lock.kind == "kernel":
        _require_overlay(system_path("/boot/firmware/config.txt"), lock.pin, lock.active_high)
        require_kernel_timer(config.door.unlock_seconds)
    if not running:
        open_lock(lock).close()
    timer = "the kernel" if lock.kind == "kernel" else "the service"
    return "simulated" if lock.kind == "simulated" else f"GPIO {lock.pin}, timed by {timer}"


def _require_overlay(boot: Path, pin: int, active_high: bool) -> None:
    """The kernel takes the pin and its polarity from this file, not from the configuration."""
    text = boot.read_text(errors="replace")
    line = re.search(rf"^dtoverlay=gpio-led,(\S*label={LED_LABEL}\S*)", text, re.MULTILINE)
    settings = line[1].split(",") if line else []
    if f"gpio={pin}" not in settings or ("active_low=1" in settings) == active_high:
        raise HardwareError(
            f"{boot} does not agree with [lock]; run the installer again and reboot"
        )


def _panel(config: Config) -> str:
    Panel(config).close()
    fitted = [f"{name} on GPIO {pin}" for name, pin in config.wiring.items()]
    return ", ".join(fitted) or "no inputs or outputs are configured"


def _keypad() -> str:
    with closing(Keypads()) as keypads:
        if not keypads.connect():
            raise HardwareError(Keypads.ABSENT)
    return "plugged in"
