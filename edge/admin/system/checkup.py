"""The thorough checks of `doctor`, which read the whole store and open the hardware."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from edge.admin.people.access_summary import needs_pin
from edge.admin.people.accounts import awaiting_pins
from edge.admin.system import diagnostics
from edge.admin.system.diagnostics import Finding, tried
from edge.config import Config
from edge.errors import DoorDownError, FoveagateError, HardwareError
from edge.hardware.board import system_path
from edge.hardware.cameras import camera_frames
from edge.hardware.keypads import Keypads
from edge.hardware.locks import LED_LABEL, lock_of
from edge.hardware.panel import Panel
from edge.hardware.readers.kinds import check_reader
from edge.hardware.sockets import asker
from edge.parameters import SHIPPED
from edge.recognition.camera_watch import BLANK, is_blank, turned_fault
from edge.recognition.gallery import Gallery
from edge.recognition.orientation import turn_needed
from edge.recognition.recogniser import Recogniser
from edge.store.store import Store
from edge.store.templates import Templates
from edge.training.setups import ILLEGIBLE, enrolled_illegibly, gallery_cache, recogniser_of
from edge.vision.locator import Locator
from edge.vision.scheduler import thumbnail

MAX_FRAME_SECONDS = 0.5  # at twice this, every frame is stale
MAX_NAMED = 5

VisitTimer = Callable[[Gallery], list[float]]  # gives the seconds of each frame


def checkup(
    state: Path, config: Config, time_visit: VisitTimer, offline: bool
) -> Iterator[Finding]:
    def with_store(check: Callable[[Store], str]) -> Callable[[], str]:
        def run() -> str:
            with closing(Store(state, create=False)) as store:
                return check(store)

        return run

    @cache
    def recogniser() -> Recogniser:
        with closing(Store(state, create=False)) as store:
            return recogniser_of(store)

    yield diagnostics.VERSION
    yield tried("store", with_store(_store))
    yield (networks := tried("networks", lambda: _networks(recogniser())))
    if networks.ok:  # or each of these would only repeat that fault
        yield tried("templates", with_store(lambda store: _templates(store, recogniser())))
        enrolment = tried("enrolment", with_store(lambda store: _enrolment(store, recogniser())))
        yield enrolment._replace(ok=enrolment.ok or offline)  # it must not hold up an upgrade
        yield tried("policy", lambda: _policy(config, recogniser()))
        yield tried("frame", with_store(lambda store: _frame(store, recogniser(), time_visit)))
    yield diagnostics.of_disk(state)
    if offline:
        return
    yield tried("PINs", with_store(lambda store: _pins(store, config)))
    yield diagnostics.of_clock(config)
    yield diagnostics.of_temperature()
    yield from diagnostics.of_bridge(state, config)
    yield from diagnostics.of_webhooks(state, config)
    yield from (parts := list(_hardware(state, config)))
    if all(finding.part != "backup" for finding in parts):
        yield from diagnostics.of_backup(state, config)


def _hardware(state: Path, config: Config) -> Iterator[Finding]:
    with suppress(DoorDownError):  # while it runs, the hardware is its own
        health = asker(state, "admin")("health")
        yield from diagnostics.of_service(health)
        if "power" not in health["faults"]:
            yield diagnostics.of_power()
        if config.has_reader and "reader" not in health["faults"]:
            yield Finding("reader", True, "the running door has it, and reports no fault")
        if "lock" not in health["faults"]:
            yield tried("lock", lambda: _lock(config, running=True))
        return
    yield diagnostics.of_power()
    if config.uses_camera:
        yield tried("camera", lambda: _camera(config))
    yield tried("lock", lambda: _lock(config, running=False))
    yield tried("GPIO", lambda: _panel(config))
    if config.keypad.usb:
        yield tried("keypad", lambda: _keypad(config))
    if config.has_reader:
        yield tried("reader", lambda: check_reader(config.reader))


def _store(store: Store) -> str:
    store.require_whole()
    if store.folder.exists():
        try:
            tempfile.TemporaryFile(dir=store.folder).close()
        except OSError as error:
            raise FoveagateError(
                f"{store.folder} cannot be written ({error.strerror}); use sudo, or if the SD "
                "card has turned read-only, make a backup and replace it"
            ) from None
    people = store.people.count()
    return f"{people} {'person' if people == 1 else 'people'} in {store.folder}"


def _networks(recogniser: Recogniser) -> str:
    if recogniser.verifies:
        return "intact"
    return "not installed; `foveagate models install` adds them"


def _templates(store: Store, recogniser: Recogniser) -> str:
    templates = Templates(store, recogniser.fingerprint)
    if damaged := templates.damaged():
        raise FoveagateError(
            f"damaged, for {_names([person.name for person in damaged])}; restart the door, which "
            "trains them again from the faces, and replace the SD card if it happens again"
        )
    if not (missing := len(templates.missing())):
        return "intact"
    if recogniser.verifies and missing == sum(bool(each.faces) for each in store.people.all()):
        raise FoveagateError(
            "none was made with the networks that are installed now; run `foveagate models install`"
        )
    return f"the door has yet to train {missing} from the stored faces"


def _enrolment(store: Store, recogniser: Recogniser) -> str:
    if people := enrolled_illegibly(store, recogniser):
        raise FoveagateError(f"{', '.join(person.name for person in people)}: {ILLEGIBLE}")
    return "nobody is known only by faces that are covered or unclear"


def _policy(config: Config, recogniser: Recogniser) -> str:
    config.require_inputs()
    config.door.require_liveness(recogniser.liveness is not None)
    return config.door.policy_text


def _pins(store: Store, config: Config) -> str:
    if not config.has_keypad:
        for account in store.people.all():
            if needs_pin(account, config):
                name = account.person.name
                raise FoveagateError(
                    f"{name} has no keypad to type a PIN on; turn one on in the settings"
                )
    if pinless := [each.person.name for each in awaiting_pins(store) if needs_pin(each, config)]:
        raise FoveagateError(
            f"one is needed and missing for {_names(pinless)}; run `foveagate pin --missing`"
        )
    return "everybody who needs one has one"


def _names(names: list[str]) -> str:
    more = len(names) - MAX_NAMED
    return ", ".join(names[:MAX_NAMED]) + f" and {more} more" * (more > 0)


def _frame(store: Store, recogniser: Recogniser, time_visit: VisitTimer) -> str:
    seconds = time_visit(gallery_cache(store, recogniser).gallery())
    text = (
        f"{max(seconds) * 1000:.0f} ms to judge one, and {sum(seconds) * 1000:.0f} ms for a visit "
        f"of {len(seconds)} frames"
    )
    if max(seconds) > MAX_FRAME_SECONDS:
        raise HardwareError(
            f"{text}, too slow; check the power supply, the heat and other programs"
        )
    return text


def _camera(config: Config) -> str:
    with closing(camera_frames(config.camera)) as frames:
        picture = next(frames).picture
    if degrees := turn_needed(picture, Locator(SHIPPED)):
        raise HardwareError(turned_fault(degrees, config.camera.rotation))
    height, width = picture.shape[:2]
    blank = f"; the picture shows nothing, so {BLANK}" * is_blank(thumbnail(picture))
    return f"{width}x{height} frames; the service is not running{blank}"


def _lock(config: Config, running: bool) -> str:
    settings = config.lock
    if settings.kind == "kernel":
        boot = system_path("/boot/firmware/config.txt")
        _require_overlay(boot, settings.pin, settings.active_high)
    with closing(lock_of(config)) as lock:
        if not (running and settings.kind == "gpio"):  # a pin has one owner
            lock.check()
    if settings.kind == "shelly" and not settings.password_file:
        raise HardwareError(
            f"{lock} has no password, so anybody on your network can open the door; give it one, "
            "and set lock.password_file"
        )
    return str(lock)


def _require_overlay(boot: Path, pin: int, active_high: bool) -> None:
    """The kernel takes the pin and its polarity from this file, not from the configuration."""
    text = boot.read_text(errors="replace")
    line = re.search(rf"^dtoverlay=gpio-led,(\S*label={LED_LABEL}\S*)", text, re.MULTILINE)
    settings = line[1].split(",") if line else []
    if f"gpio={pin}" not in settings or ("active_low=1" in settings) == active_high:
        raise HardwareError(
            f"{boot} does not agree with the lock's settings; run the installer again and reboot"
        )


def _panel(config: Config) -> str:
    Panel(config).close()
    fitted = [f"{name} on GPIO {pin}" for name, pin in config.wiring.items()]
    return ", ".join(fitted) or "no inputs or outputs are configured"


def _keypad(config: Config) -> str:
    with closing(Keypads(config.reader.device)) as keypads:
        if not keypads.connect():
            raise HardwareError(Keypads.ABSENT)
    return "plugged in"
