"""The sections of the configuration that describe the door's devices."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, model_validator

from edge.config import values
from edge.config.about import KeyMisfitError, Section, Weakens, setting, within

FROM_TEXT = {"strict": False}
_GPIO = within(2, 27)
_PI, _LOCAL, _RTSP = ("picamera2",), ("picamera2", "usb"), ("rtsp",)
_WIRED, _SHELLY, _MQTT = ("kernel", "gpio"), ("shelly",), ("mqtt",)
_WIEGAND, _OSDP = ("wiegand",), ("osdp",)
_BAUDS = 9600, 19200, 38400, 57600, 115200, 230400


def _fitted(label: str, text: str, example: int, **about: Any) -> Any:
    """Declares the GPIO number of a part that a door may lack."""
    return setting(None, label, text, check=_GPIO, example=example, **about)


class CameraConfig(Section):
    """The camera sees the visitor's face."""

    kind: Literal["picamera2", "usb", "rtsp", "recording", "none"] = setting(
        "picamera2",
        "Kind of camera",
        "Whoever controls a network camera can show the door any video, so keep a PIN or a card "
        "with one.",
        choices={
            "picamera2": "A Pi camera",
            "usb": "A USB camera",
            "rtsp": "A network camera (RTSP)",
            "recording": "A recording, for tests",
            "none": "Not chosen yet",
        },
    )
    device: Path | None = setting(
        None,
        "USB camera",
        "A USB camera's number can move, so name it by its path in /dev/v4l/by-id.",
        check=FROM_TEXT,
        kinds=("usb",),
        example="/dev/v4l/by-id/NAME-video-index0",
    )
    path: Path | None = setting(
        None,
        "Recording",
        "The door plays this video, or this folder of frames.",
        check=FROM_TEXT,
        kinds=("recording",),
        exclusive=True,
        required=True,
        example="/srv/visit.mp4",
    )
    url: Annotated[str, AfterValidator(values.as_stream)] | None = setting(
        None,
        "Stream's address",
        "Give the camera's main stream, with the user's name but without the password.",
        check={"repr": False},
        kinds=_RTSP,
        exclusive=True,
        required=True,
        recipient=True,
        example=values.STREAM,
    )
    password_file: Path | None = setting(
        None,
        "Camera's password",
        "This is the password of the user in the stream's address.",
        check=FROM_TEXT,
        kinds=_RTSP,
        file="camera-password",
        secret=True,
    )
    region: Annotated[list[float], AfterValidator(values.as_region)] = setting(
        values.WHOLE_PICTURE,
        "Region",
        "The door sees only this part of the upright picture. Give its left, top, right and bottom "
        "edges, as percentages of the picture's width and height.",
        kinds=_RTSP,
        exclusive=True,
    )
    rotation: Literal[0, 90, 180, 270] = setting(
        0,
        "Rotation",
        "The picture is turned clockwise by this much, to make it upright.",
        weakens=Weakens.NEVER,
        choices={0: "None", 90: "90 degrees", 180: "180 degrees", 270: "270 degrees"},
    )
    noir: bool = setting(
        False,
        "Infrared camera",
        "The door then recognises a face that has no colour, and asks for its PIN.",
        weakens=Weakens.RAISING,
    )
    hdr: bool = setting(
        False,
        "HDR",
        "On Camera Module 3, this helps a door with the sky or a window behind its visitors.",
        weakens=Weakens.NEVER,
        kinds=_PI,
    )
    tuning: str | None = setting(
        None,
        "Tuning file",
        "Module 2 NoIR needs libcamera's imx219_noir.json. Module 3 NoIR finds its own file.",
        kinds=_PI,
        example="imx219_noir.json",
        rare=True,
    )
    index: int = setting(
        0,
        "Camera's number",
        "This chooses among several cameras, counted from 0.",
        check=within(0, 63),
        kinds=_LOCAL,
        rare=True,
    )
    width: int = setting(
        640,
        "Width in pixels",
        "A network camera's region keeps its shape, and shrinks until its shorter side fits the "
        "smaller of the width and the height.",
        check=within(160, 1920),
        rare=True,
    )
    height: int = setting(
        480,
        "Height in pixels",
        "A larger picture takes more of the computer's time.",
        check=within(120, 1920),
        rare=True,
    )

    @model_validator(mode="after")
    def _has_a_user_for_its_password(self) -> Self:
        if self.password_file and not urlsplit(self.url or "").username:
            raise KeyMisfitError(
                "url", f'a password needs a user\'s name here, like "{values.STREAM}"'
            )
        return self


class LockConfig(Section):
    """The lock is released by a relay on the Pi, or over the network."""

    kind: Literal["kernel", "gpio", "shelly", "mqtt", "simulated", "none"] = setting(
        "kernel",
        "Kind of lock",
        "When the kernel times each unlock, no failure of this program can lengthen it. When this "
        "program times it, the door cannot be held open.",
        choices={
            "kernel": "A wired relay, timed by the kernel",
            "gpio": "A wired relay, timed by this program",
            "shelly": "A Shelly relay",
            "mqtt": "A lock on the MQTT broker",
            "simulated": "A simulated lock, for tests",
            "none": "Not chosen yet, so nobody gets in",
        },
    )
    pin: int = setting(
        17,
        "Relay's GPIO number",
        "This is not the pin's place on the header.",
        check=_GPIO,
        kinds=_WIRED,
    )
    active_high: bool = setting(
        True,
        "The relay switches on when the pin is high",
        "Turn this off for a relay board that switches on when the pin is low. The wrong choice "
        "leaves the door unlocked.",
        kinds=_WIRED,
    )
    host: Annotated[str, AfterValidator(values.as_host)] | None = setting(
        None,
        "Shelly's address",
        "It may end in a colon and a port.",
        kinds=_SHELLY,
        exclusive=True,
        required=True,
        recipient=True,
        example="192.168.1.30",
    )
    password_file: Path | None = setting(
        None,
        "Shelly's password",
        "Without one, anybody on your network can open the door.",
        check=FROM_TEXT,
        kinds=_SHELLY,
        file="lock-password",
        secret=True,
    )
    channel: int = setting(
        0,
        "Shelly's relay",
        "This chooses among several relays, counted from 0.",
        check=within(0, 199),
        kinds=_SHELLY,
    )
    topic: Annotated[str, AfterValidator(values.as_topic)] | None = setting(
        None,
        "Topic",
        "Each unlock sends one message to this topic, through your MQTT broker.",
        kinds=_MQTT,
        exclusive=True,
        required=True,
        example="nuki/12345678/unlock",
    )
    payload: str = setting(
        "UNLOCK",
        "Payload",
        "This is the message. The lock must lock again by itself.",
        check={"max_length": 1000},
        kinds=_MQTT,
    )

    @property
    def is_wired(self) -> bool:
        """Says whether the lock is a relay on one of the Pi's pins."""
        return self.kind in _WIRED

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


class KeypadConfig(Section):
    """Visitors type their PINs on a keypad."""

    usb: bool = setting(
        False,
        "A USB keypad",
        "The door then takes the keys of every USB keyboard.",
        weakens=Weakens.RAISING,
    )
    screen: bool = setting(
        False, "A PIN pad on the screen", "This needs a touch screen.", weakens=Weakens.RAISING
    )


class ReaderConfig(Section):
    """A reader takes visitors' cards and fobs."""

    kind: Literal["none", "wiegand", "usb", "osdp"] = setting(
        "none",
        "Kind of reader",
        "Only OSDP encrypts what goes through the reader's cable.",
        choices={"none": "No reader", "wiegand": "Wiegand", "usb": "USB", "osdp": "OSDP"},
    )
    d0: int = setting(
        20,
        "GPIO number of D0",
        "This data line needs a level shifter.",
        check=_GPIO,
        kinds=_WIEGAND,
    )
    d1: int = setting(
        21,
        "GPIO number of D1",
        "This data line needs a level shifter.",
        check=_GPIO,
        kinds=_WIEGAND,
    )
    device: Path | None = setting(
        None,
        "Reader's device",
        "Give a USB reader's path in /dev/input/by-id, or an OSDP reader's serial port.",
        check=FROM_TEXT,
        kinds=("usb", "osdp"),
        required=True,
        example="/dev/serial/by-id/NAME",
    )
    keypad: bool = setting(
        False,
        "The reader has a keypad",
        "Visitors can then type their PINs on it.",
        weakens=Weakens.RAISING,
        kinds=_WIEGAND + _OSDP,
        exclusive=True,
    )
    reverse_bytes: bool = setting(
        False,
        "Reverse the bytes",
        "This is for a reader that sends a card's bytes in the opposite order to your list.",
        kinds=("wiegand", "usb", "osdp"),
    )
    hexadecimal: bool = setting(
        False,
        "Hexadecimal numbers",
        "This is for a reader that types the letters A to F too.",
        kinds=("usb",),
    )
    address: int = setting(
        0,
        "Reader's address",
        "The reader's manual gives its address on the bus.",
        check=within(0, 126),
        kinds=_OSDP,
    )
    baud: Literal[9600, 19200, 38400, 57600, 115200, 230400] = setting(
        9600,
        "Speed",
        "It must be the same as the reader's.",
        choices={baud: f"{baud} baud" for baud in _BAUDS},
        kinds=_OSDP,
    )
    key_file: Path | None = setting(
        None,
        "Reader's key",
        "The key of the secure channel has 32 hexadecimal digits.",
        check=FROM_TEXT,
        kinds=_OSDP,
        required=True,
        file="reader.key",
        secret=True,
    )


class InputsConfig(Section):
    """Give the GPIO number of each button and sensor that is fitted."""

    exit_button: int | None = _fitted(
        "Exit button", "It connects its pin to ground when it is pressed, and unlocks the door.", 22
    )
    door_contact: int | None = _fitted(
        "Door contact", "It connects its pin to ground while the door is shut.", 23
    )
    exits_signalled: bool = setting(
        False,
        "Everybody leaves by the exit button",
        "A sensor that is wired as one counts too. A door that opens while it is locked is then "
        'the alarm "forced", so leave this off if there is a handle.',
        weakens=Weakens.LOWERING,
    )
    held_open_seconds: float = setting(
        30,
        "Seconds that the door may stand open",
        "After that it is logged, and the buzzer sounds.",
        check=within(1, 3600),
        weakens=Weakens.RAISING,
    )
    scan_button: int | None = _fitted(
        "Scan button", "The door then looks at faces only for a while after a press.", 24
    )
    motion_sensor: int | None = _fitted(
        "Motion sensor",
        "Its output is high while it sees movement. The door then looks at faces only for a while "
        "after that.",
        25,
    )
    scan_seconds: float = setting(
        15,
        "Seconds to look at faces",
        "They count from a press of the scan button, or a movement.",
        check=within(1, 300),
        weakens=Weakens.RAISING,
    )
    bell: int | None = _fitted(
        "Doorbell button",
        "It connects its pin to ground when it is pressed.",
        16,
    )
    fire_alarm: int | None = _fitted(
        "Fire alarm", "Its contact opens during an alarm. The door only logs and shows that.", 12
    )


class OutputsConfig(Section):
    """Give the GPIO number of each part that is fitted. A high pin turns it on."""

    led: int | None = _fitted("LED", "It shows the visitor what the door has decided.", 27)
    buzzer: int | None = _fitted("Buzzer", "It must be of the kind that sounds by itself.", 26)
