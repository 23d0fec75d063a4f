"""The sections of the configuration that say how the door behaves, and what it connects to."""

import re
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import PlainValidator, model_validator

from edge import languages
from edge.access.hours import Hours
from edge.access.policy import FACE_FIRST, WITH_LIVENESS, Policy, Security
from edge.config import values
from edge.config.about import KeyMisfitError, Section, Weakens, setting, within
from edge.config.devices import FROM_TEXT
from edge.errors import UsageError

DEFAULT_NOTICE = languages.translatable("Face recognition is in use at this door.")


class DoorConfig(Section):
    """These decide what opens the door, and for how long."""

    policy: Annotated[frozenset[Policy], PlainValidator(values.as_policies)] = setting(
        frozenset([Policy.FACE_AND_PIN]),
        "Ways in",
        "Any one of these opens the door. A PIN needs a keypad, and a card needs a reader. Before "
        "you rely on a face alone, try photographs with `foveagate doctor --spoof`.",
        weakens=Weakens.ADDING,
        choices={
            "face+pin": "A face, and then that person's PIN",
            "face": "A live face alone",
            "cmqe": "A face alone, even in a photograph (only for demonstrations)",
            "card": "A card alone",
            "card+pin": "A card, and then its holder's PIN",
            "card+face": "A card, and then its holder's live face",
        },
    )
    face_alone_hours: Annotated[Hours | None, PlainValidator(values.as_hours)] = setting(
        None,
        "Hours for a face alone",
        "Where a face needs a PIN, a live face alone is enough in these hours.",
        weakens=Weakens.ADDING,
        example="Mon-Fri 08:00-18:00",
    )
    security: Security = setting(
        Security.STANDARD,
        "Security level",
        "The strict level asks for a closer match, so it lets fewer strangers through and turns "
        "more residents away.",
        check=FROM_TEXT,
        weakens=Weakens.LOWERING,  # "standard" sorts before "strict"
        choices={"standard": "Standard", "strict": "Strict"},
    )
    unlock_seconds: float = setting(
        5,
        "Seconds unlocked",
        "The door unlocks for this long each time.",
        check=within(0.1, 30),
        weakens=Weakens.RAISING,
    )
    learn: bool = setting(
        True,
        "Learn people's looks",
        "After a face and its PIN or card, the door may keep that view.",
        weakens=Weakens.RAISING,
    )
    least_face_share: float = setting(
        0.18,
        "Smallest face",
        "A face must fill this share of the picture's shorter side. Lower it to see further.",
        check=within(0.12, 0.8),
        weakens=Weakens.LOWERING,
        rare=True,
    )

    @property
    def uses_faces(self) -> bool:
        return bool(self.policy - {Policy.CARD, Policy.CARD_AND_PIN})

    @property
    def faces_first(self) -> bool:
        """Says whether some way in needs no card."""
        return bool(self.policy & FACE_FIRST)

    @property
    def policy_text(self) -> str:
        return " or ".join(policy for policy in Policy if policy in self.policy)

    @model_validator(mode="after")
    def _hours_go_with_a_pin(self) -> Self:
        if self.face_alone_hours and Policy.FACE_AND_PIN not in self.policy:
            raise KeyMisfitError("face_alone_hours", 'it goes only with the policy "face+pin"')
        return self

    def require_liveness(self, available: bool) -> None:
        """Refuses a policy whose needs are not met; stepping down is the owner's choice alone."""
        needs = [f'the policy "{policy}"' for policy in sorted(self.policy & WITH_LIVENESS)]
        needs += ["face_alone_hours"] * bool(self.face_alone_hours)
        if needs and not available:
            raise UsageError(f"{needs[0]} needs the networks; run `foveagate models install`")


class ClockConfig(Section):
    """People's hours and dates go by the door's clock."""

    zone: Annotated[ZoneInfo | None, PlainValidator(values.as_zone)] = setting(
        None,
        "Time zone",
        "Without one, the door goes by the system's time zone.",
        weakens=Weakens.REPLACING,
        example="Europe/Rome",
    )
    source: Literal["network", "rtc", "system"] = setting(
        "network",
        "Trust the clock",
        "While the clock is not trusted, nobody who has hours or dates gets in.",
        choices={
            "network": "Once the network or an admin has set it since boot",
            "rtc": "Also when a battery clock has kept it",
            "system": "Always",
        },
    )


class RetentionConfig(Section):
    """These say how long the door keeps what it knows of people."""

    event_days: int = setting(
        90, "Days to keep events", "Older events are erased for good.", check=within(1, 3650)
    )
    most_events: int = setting(
        100_000,
        "Most events to keep",
        "Past this number, the oldest are erased for good.",
        check=within(100, 5_000_000),
    )
    face_days: int = setting(
        30,
        "Days to keep faces",
        "A person's faces are erased this many days after their last day, or after they lapse.",
        check=within(0, 3650),
    )
    lapsed_days: int = setting(
        365,
        "Days to keep lapsed members",
        "All the rest of a lapsed member is erased this many days after their faces.",
        check=within(0, 3650),
    )

    def erases_before(self, today: date) -> date:
        """Whoever's last day is before this loses their faces."""
        return today - timedelta(self.face_days)


class WebConfig(Section):
    """These are for the door's screen, and for reaching the console."""

    language: Annotated[tuple[str, ...], PlainValidator(values.as_languages)] = setting(
        (languages.ENGLISH,),
        "Language",
        "The screen and the sheets of PINs are in the first language. With several, a visitor can "
        "switch to another.",
        weakens=Weakens.NEVER,
        choices={code: code for code in languages.codes()},
    )
    notice: Annotated[str | dict[str, str], PlainValidator(values.as_notice)] = setting(
        DEFAULT_NOTICE,
        "Notice on the screen",
        f"It has at most {values.MAX_NOTICE} characters. The standard notice is translated for "
        "you, and your own can have a text for each language.",
        weakens=Weakens.NEVER,
    )
    bell: bool = setting(
        False,
        "A doorbell button on the screen",
        "Home Assistant is told of each ring.",
        weakens=Weakens.NEVER,
    )
    lan: bool = setting(
        False,
        "Open the console to the local network",
        "It is then served over TLS to your local network, a direct cable or the Pi's own hotspot. "
        "Once it is closed, only the door's own computer can open it again.",
    )
    lan_port: int = setting(
        8443,
        "Port on the network",
        "The console's address ends in this number.",
        check=within(1024, 65535),
    )
    names: list[str] = setting(
        [],
        "Other names of this door",
        "Browsers may reach this door by its addresses, its host name, or that name with .local. "
        "List any other names here.",
        weakens=Weakens.ADDING,
    )
    port: int = setting(
        8080,
        "Port on this computer",
        "The screen and the console are served on this port, to this computer alone.",
        check=within(1024, 65535),
        rare=True,
    )

    @model_validator(mode="after")
    def _has_a_notice_in_each_language(self) -> Self:
        if isinstance(self.notice, dict) and (lacking := {*self.language} - {*self.notice}):
            raise KeyMisfitError("notice", f'it has no text for the language "{min(lacking)}"')
        return self


class BackupConfig(Section):
    """The door can keep an encrypted backup up to date by itself."""

    folder: Path | None = setting(
        None,
        "Backup folder",
        "Backups go to a USB stick, unless you name another folder here.",
        check=FROM_TEXT,
        example="/media/foveagate",
    )


class MqttConfig(Section):
    """An MQTT broker connects the door to Home Assistant, to other doors or to a lock."""

    name: str = setting(
        "Door",
        "This door's name",
        "It has this name in Home Assistant and among other doors.",
        check={"min_length": 1, "max_length": 60},
        weakens=Weakens.NEVER,
    )
    host: str | None = setting(
        None,
        "Broker's address",
        "Your own broker serves Home Assistant, and the doors too if the primary runs no broker.",
        recipient=True,
        example="homeassistant.local",
    )
    port: int = setting(
        8883,
        "Broker's port",
        "It is usually 8883 with TLS, and 1883 without.",
        check=within(1, 65535),
        recipient=True,
    )
    tls: bool = setting(
        True,
        "Encrypt the connection (TLS)",
        "Without TLS, anybody on your network can read the password. Home Assistant's Mosquitto "
        "add-on speaks TLS only once you have given it a certificate.",
        weakens=Weakens.LOWERING,
        recipient=True,
    )
    username: str | None = setting(
        None, "User's name", "This is the door's account on the broker.", example="door"
    )
    password_file: Path | None = setting(
        None,
        "Broker's password",
        "This is the password of that account.",
        check=FROM_TEXT,
        file="mqtt-password",
        secret=True,
    )
    ca_file: Path | None = setting(
        None,
        "Authority's certificate",
        "If no public authority signed the broker's certificate, give that of the one that did.",
        check=FROM_TEXT,
        file="broker.crt",
        recipient=True,
        rare=True,
    )
    home_assistant: bool = setting(
        True,
        "Appear in Home Assistant",
        "Turn this off if your broker serves only doors or a lock.",
        weakens=Weakens.RAISING,
    )
    unlock: bool = setting(
        False,
        "Let Home Assistant unlock",
        "It can then also end a lockdown, and turn faces on again.",
        weakens=Weakens.RAISING,
    )
    names: bool = setting(
        False,
        "Send people's names",
        "The events that Home Assistant gets then say who came.",
        weakens=Weakens.RAISING,
    )
    picture: bool = setting(
        False,
        "Send a picture when the bell rings",
        "The screen tells visitors so.",
        weakens=Weakens.RAISING,
    )
    broker: bool = setting(
        False,
        "Run a broker for other doors",
        "Other doors can then follow this one.",
        weakens=Weakens.RAISING,
    )
    primary: str | None = setting(
        None,
        "Primary's address",
        "At a follower, give it if it has changed since this door joined.",
        example="front-door.local",
    )
    primary_port: int = setting(
        8883,
        "Port of the primary's broker",
        "It must be the same at every door.",
        check=within(1, 65535),
        rare=True,
    )

    def require_usable(self) -> None:
        """Refuses what cannot reach a broker. The model does not, as the door runs without one."""
        if self.password_file and not self.username:
            raise UsageError("mqtt.password_file needs mqtt.username")
        for name, host in ("host", self.host), ("primary", self.primary):
            if host and not re.fullmatch(r"[\w.-]+|[0-9a-fA-F.]*:[0-9a-fA-F.]*:[\w:.%]*", host):
                raise UsageError(
                    f"mqtt.{name}: write only a name or an address, such as homeassistant.local, "
                    "with no port and nothing like mqtt:// in front"
                )

    @property
    def rings_bell(self) -> bool:
        return bool(self.host and self.home_assistant)

    @property
    def sends_picture(self) -> bool:
        return self.rings_bell and self.picture
