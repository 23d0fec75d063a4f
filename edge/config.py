"""The configuration file: typed and bounded, with no key left unread."""

import codecs
import re
import tomllib
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from edge import languages
from edge.access.hours import Hours, parse_hours
from edge.access.policy import FACE_FIRST, WITH_CARD, WITH_LIVENESS, WITH_PIN, Policy, Security
from edge.errors import InputError, UsageError

MAX_FILE = 1 << 16  # bytes
WHOLE_PICTURE, MIN_REGION = [0.0, 0.0, 100.0, 100.0], 5  # in percent
_STREAM = "rtsp://door@192.168.1.20:554/main"
MAX_NOTICE = 200  # characters
DEFAULT_NOTICE = languages.translatable("Face recognition is in use at this door.")


def _hours(text: object) -> Hours:
    try:
        return parse_hours(str(text))
    except InputError as error:
        raise ValueError(error) from None


def _zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (KeyError, OSError, ValueError):
        raise ValueError('not a time zone; write it like "Europe/Rome"') from None


def _policies(named: object) -> frozenset[Policy]:
    names = named if isinstance(named, list | frozenset) else [named]
    if not names or any(name not in list(Policy) for name in names):
        choices = ", ".join(f'"{policy}"' for policy in Policy)
        raise ValueError(f"write one of {choices}, or a list of them")
    return frozenset(Policy(str(name)) for name in names)


def _host(text: str) -> str:
    found = re.fullmatch(
        r"(?:http://)?((?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d+))?)/?", text.strip(), re.A
    )
    if not found or not 0 < int(found[2] or 80) < 65536:
        raise ValueError('write an address like "192.168.1.30" or "192.168.1.30:8080"')
    return found[1]


def _stream(text: str) -> str:
    """No message repeats the text, which may hold a password."""
    if re.search(r"//[^/]*:.*@|pass(word|wd)?=|pwd=", text, re.I):
        raise ValueError(
            "it holds a password, and anybody on this computer can read the configuration; leave "
            f'only the user\'s name, like "{_STREAM}", and set password_file'
        )
    with suppress(ValueError):
        url = urlsplit(text.strip())
        if url.scheme in ("rtsp", "rtsps") and url.hostname and url.port != 0:
            return url.geturl()
    raise ValueError(f'write the address of a stream, like "{_STREAM}"')


def _region(edges: list[float]) -> list[float]:
    match edges:
        case [left, top, right, bottom] if (
            0 <= left <= right - MIN_REGION <= 100 - MIN_REGION
            and 0 <= top <= bottom - MIN_REGION <= 100 - MIN_REGION
        ):
            return edges
    raise ValueError(
        f"write the left, top, right and bottom edges as percentages at least {MIN_REGION} apart, "
        "like [30, 10, 70, 60]"
    )


def _topic(text: str) -> str:
    if not re.fullmatch(r"[^+#\x00-\x1f]{1,500}", text):
        raise ValueError('write one topic without + or #, like "zigbee2mqtt/door/set"')
    return text


def _languages(named: object) -> tuple[str, ...]:
    names = named if isinstance(named, list | tuple) else [named]
    codes, known = tuple(dict.fromkeys(str(name).lower() for name in names)), languages.codes()
    if not codes or not set(codes) <= set(known):
        choices = ", ".join(f'"{code}"' for code in known)
        raise ValueError(f"write one of {choices}, or a list of them")
    return codes


def _notice(given: object) -> str | dict[str, str]:
    texts = given.values() if isinstance(given, dict) else [given]
    if not all(isinstance(text, str) and len(text) <= MAX_NOTICE for text in texts):
        raise ValueError(f"write a text of at most {MAX_NOTICE} characters, or one a language")
    return given if isinstance(given, dict) else str(given)


_Pin = Annotated[int, Field(ge=2, le=27)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class DoorConfig(_Section):
    policy: Annotated[frozenset[Policy], PlainValidator(_policies)] = frozenset(
        [Policy.FACE_AND_PIN]
    )
    face_alone_hours: Annotated[Hours | None, PlainValidator(_hours)] = None
    security: Security = Field(default=Security.STANDARD, strict=False)
    unlock_seconds: float = Field(default=5, ge=0.1, le=30)
    least_face_share: float = Field(default=0.18, ge=0.12, le=0.8)
    learn: bool = True

    @property
    def uses_faces(self) -> bool:
        return bool(self.policy - {Policy.CARD, Policy.CARD_AND_PIN})

    @property
    def faces_first(self) -> bool:
        """Whether some way in needs no card."""
        return bool(self.policy & FACE_FIRST)

    @property
    def policy_text(self) -> str:
        return " or ".join(policy for policy in Policy if policy in self.policy)

    @model_validator(mode="after")
    def _hours_go_with_a_pin(self) -> Self:
        if self.face_alone_hours and Policy.FACE_AND_PIN not in self.policy:
            raise ValueError('face_alone_hours goes with policy = "face+pin"')
        return self

    def require_liveness(self, available: bool) -> None:
        """Refuses a policy whose needs are not met; stepping down is the owner's choice alone."""
        needs = [f'the policy "{policy}"' for policy in sorted(self.policy & WITH_LIVENESS)]
        needs += ["face_alone_hours"] * bool(self.face_alone_hours)
        if needs and not available:
            raise UsageError(f"{needs[0]} needs the networks; run `foveagate models install`")


class CameraConfig(_Section):
    kind: Literal["picamera2", "usb", "rtsp", "recording", "none"] = "picamera2"
    index: int = Field(default=0, ge=0, le=63)
    width: int = Field(default=640, ge=160, le=1920)
    height: int = Field(default=480, ge=120, le=1920)
    rotation: Literal[0, 90, 180, 270] = 0
    noir: bool = False
    hdr: bool = False
    tuning: str | None = None
    device: Path | None = Field(default=None, strict=False)
    path: Path | None = Field(default=None, strict=False)
    url: Annotated[str, AfterValidator(_stream)] | None = Field(default=None, repr=False)
    password_file: Path | None = Field(default=None, strict=False)
    region: Annotated[list[float], AfterValidator(_region)] = WHOLE_PICTURE

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if (self.kind == "rtsp") != (self.url is not None):
            raise ValueError('url and kind = "rtsp" go together')
        if self.kind != "rtsp" and self.region != WHOLE_PICTURE:
            raise ValueError('region goes with kind = "rtsp"')
        if self.password_file and not urlsplit(self.url or "").username:
            raise ValueError(f'password_file needs a user\'s name in url, like "{_STREAM}"')
        if (self.kind == "recording") != (self.path is not None):
            raise ValueError('path and kind = "recording" go together')
        return self


class LockConfig(_Section):
    kind: Literal["kernel", "gpio", "shelly", "mqtt", "simulated", "none"] = "kernel"
    pin: _Pin = 17
    active_high: bool = True
    host: Annotated[str, AfterValidator(_host)] | None = None
    channel: int = Field(default=0, ge=0, le=199)
    password_file: Path | None = Field(default=None, strict=False)
    topic: Annotated[str, AfterValidator(_topic)] | None = None
    payload: str = Field(default="UNLOCK", max_length=1000)

    @property
    def is_wired(self) -> bool:
        """True for a relay on one of the Pi's pins."""
        return self.kind in ("kernel", "gpio")

    @property
    def wiring(self) -> tuple[int, bool] | None:
        """A wired relay has a pin, and a level at which it is on."""
        return (self.pin, self.active_high) if self.is_wired else None

    @property
    def power_on_hazard(self) -> str | None:
        """Until the firmware reads config.txt, GPIO 2 to 8 are pulled high and the others low."""
        if not self.is_wired or (self.active_high != (self.pin <= 8) and self.pin not in (14, 15)):
            return None
        better = "17, 22 to 25 or 27" if self.active_high else "5 or 6"
        return (
            f"GPIO {self.pin} can switch this relay on while the Pi starts. "
            f"Move it to GPIO {better}."
        )

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if (self.kind == "shelly") != (self.host is not None):
            raise ValueError('host and kind = "shelly" go together')
        if (self.kind == "mqtt") != (self.topic is not None):
            raise ValueError('topic and kind = "mqtt" go together')
        return self


class KeypadConfig(_Section):
    usb: bool = False
    screen: bool = False


class ReaderConfig(_Section):
    kind: Literal["none", "wiegand", "usb", "osdp"] = "none"
    d0: _Pin = 20
    d1: _Pin = 21
    keypad: bool = False
    reverse_bytes: bool = False
    hexadecimal: bool = False
    device: Path | None = Field(default=None, strict=False)
    address: int = Field(default=0, ge=0, le=126)
    baud: Literal[9600, 19200, 38400, 57600, 115200, 230400] = 9600
    key_file: Path | None = Field(default=None, strict=False)

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if self.kind in ("usb", "osdp") and not self.device:
            raise ValueError(f'kind = "{self.kind}" needs device, the path of the reader')
        if self.kind == "osdp" and not self.key_file:
            raise ValueError('kind = "osdp" needs key_file, which holds the secure channel\'s key')
        if self.keypad and self.kind not in ("wiegand", "osdp"):
            raise ValueError("only a Wiegand or OSDP reader can have a keypad")
        return self


class InputsConfig(_Section):
    exit_button: _Pin | None = None
    door_contact: _Pin | None = None
    scan_button: _Pin | None = None
    motion_sensor: _Pin | None = None
    bell: _Pin | None = None
    fire_alarm: _Pin | None = None
    exits_signalled: bool = False
    held_open_seconds: float = Field(default=30, ge=1, le=3600)
    scan_seconds: float = Field(default=15, ge=1, le=300)


class OutputsConfig(_Section):
    led: _Pin | None = None
    buzzer: _Pin | None = None


class ClockConfig(_Section):
    zone: Annotated[ZoneInfo | None, PlainValidator(_zone)] = None
    source: Literal["network", "rtc", "system"] = "network"


class RetentionConfig(_Section):
    event_days: int = Field(default=90, ge=1, le=3650)
    most_events: int = Field(default=100_000, ge=100, le=5_000_000)
    face_days: int = Field(default=30, ge=0, le=3650)
    lapsed_days: int = Field(default=365, ge=0, le=3650)

    def erases_before(self, today: date) -> date:
        """Whoever's last day is before this loses their faces."""
        return today - timedelta(self.face_days)


class WebConfig(_Section):
    port: int = Field(default=8080, ge=1024, le=65535)
    lan: bool = False
    lan_port: int = Field(default=8443, ge=1024, le=65535)
    names: list[str] = []
    bell: bool = False
    language: Annotated[tuple[str, ...], PlainValidator(_languages)] = (languages.ENGLISH,)
    notice: Annotated[str | dict[str, str], PlainValidator(_notice)] = DEFAULT_NOTICE

    @model_validator(mode="after")
    def _has_a_notice_in_each_language(self) -> Self:
        if isinstance(self.notice, dict) and (lacking := {*self.language} - {*self.notice}):
            raise ValueError(f'notice has no text for the language "{min(lacking)}"')
        return self


class BackupConfig(_Section):
    folder: Path | None = Field(default=None, strict=False)


class MqttConfig(_Section):
    broker: bool = False
    primary: str | None = None
    primary_port: int = Field(default=8883, ge=1, le=65535)
    host: str | None = None
    port: int = Field(default=8883, ge=1, le=65535)
    tls: bool = True
    ca_file: Path | None = Field(default=None, strict=False)
    username: str | None = None
    password_file: Path | None = Field(default=None, strict=False)
    name: str = Field(default="Door", min_length=1, max_length=60)
    home_assistant: bool = True
    unlock: bool = False
    names: bool = False
    picture: bool = False

    @property
    def rings_bell(self) -> bool:
        return bool(self.host and self.home_assistant)

    @property
    def sends_picture(self) -> bool:
        return self.rings_bell and self.picture


class Config(_Section):
    door: DoorConfig = DoorConfig()
    camera: CameraConfig = CameraConfig()
    lock: LockConfig = LockConfig()
    keypad: KeypadConfig = KeypadConfig()
    reader: ReaderConfig = ReaderConfig()
    inputs: InputsConfig = InputsConfig()
    outputs: OutputsConfig = OutputsConfig()
    clock: ClockConfig = ClockConfig()
    retention: RetentionConfig = RetentionConfig()
    web: WebConfig = WebConfig()
    backup: BackupConfig = BackupConfig()
    mqtt: MqttConfig = MqttConfig()

    @property
    def wiring(self) -> dict[str, int]:
        """The GPIO number of each input and output that is fitted."""
        keys = dict(self.inputs) | dict(self.outputs)
        settings = "exits_signalled", "held_open_seconds", "scan_seconds"
        return {key: pin for key, pin in keys.items() if pin and key not in settings}

    @property
    def pins(self) -> dict[int, str]:
        """Says what each GPIO is used for, and refuses one that has two uses."""
        uses = {self.lock.pin: "the lock"} if self.lock.is_wired else {}
        wiegand = {"reader.d0": self.reader.d0, "reader.d1": self.reader.d1}
        for key, pin in (self.wiring | (wiegand if self.reader.kind == "wiegand" else {})).items():
            if uses.setdefault(pin, key) != key:
                raise ValueError(f"GPIO {pin} is given to both {uses[pin]} and {key}")
        return uses

    @model_validator(mode="after")
    def _one_use_for_each_pin(self) -> Self:
        _ = self.pins
        return self

    @property
    def uses_camera(self) -> bool:
        return self.door.uses_faces or self.mqtt.sends_picture

    @property
    def has_reader(self) -> bool:
        return self.reader.kind != "none"

    @property
    def has_keypad(self) -> bool:
        return self.keypad.usb or self.keypad.screen or self.reader.keypad

    @property
    def asks_for_pins(self) -> bool:
        """Of everybody, at some hours at least."""
        policy = self.door.policy
        return bool(policy & WITH_PIN or (policy & WITH_LIVENESS and self.camera.noir))

    @property
    def takes_pins(self) -> bool:
        """Without a keypad too, where the policy means that the door cannot run without one."""
        return self.has_keypad or self.asks_for_pins

    def require_inputs(self) -> None:
        """Refuses settings that need a broker, a keypad or a card reader which is not there."""
        policy = self.door.policy
        if self.lock.kind == "mqtt" and not self.mqtt.host:
            raise UsageError('a lock of kind = "mqtt" needs a broker; set host under [mqtt]')
        if (with_card := policy & WITH_CARD) and not self.has_reader:
            raise UsageError(
                f'the policy "{min(with_card)}" needs a card reader; set kind under [reader] in '
                "the configuration"
            )
        if self.has_keypad or not self.asks_for_pins:
            return
        if not policy & WITH_PIN:
            raise UsageError("camera.noir needs a keypad, for when the picture has no colour")
        raise UsageError(
            f'the policy "{max(policy & WITH_PIN)}" needs a keypad. Under [keypad] in the '
            "configuration, set usb = true or screen = true; or under [door] choose "
            'policy = "face" (a live face alone) or policy = "cmqe" (a face alone, even in a '
            "photograph)"
        )


def read_config(path: Path, only: str | None = None) -> Config:
    return parse_config(config_text(path), str(path), only)


def config_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE + 1)
        if len(data) > MAX_FILE:
            raise UsageError(f"{path}: larger than {MAX_FILE >> 10} KB")
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell saves it
        return data.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_password(path: Path) -> str:
    return config_text(path).strip("\r\n")


def parse_config(text: str, source: str, only: str | None = None) -> Config:
    """With `only`, the other known sections keep their defaults, whatever is wrong in them."""
    try:
        sections = tomllib.loads(text)
        ignored = Config.model_fields.keys() - {only} if only else set()
        return Config.model_validate({k: v for k, v in sections.items() if k not in ignored})
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{source}: not valid TOML: {error}") from None
    except ValidationError as error:
        raise UsageError(f"{source}: {_describe(error)}") from None


def _describe(error: ValidationError) -> str:
    """Each fault after the dotted name of its key, on one line."""
    return "; ".join(
        ".".join(map(str, fault["loc"] or ["wiring"]))
        + ": "
        + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"])
        for fault in error.errors()
    ).replace("Value error, ", "")
