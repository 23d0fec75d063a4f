"""The whole configuration, and the rules that span its sections."""

from typing import Self

from pydantic import model_validator

from edge.access.policy import WITH_CARD, WITH_LIVENESS, WITH_PIN
from edge.config.about import Section
from edge.config.devices import (
    CameraConfig,
    InputsConfig,
    KeypadConfig,
    LockConfig,
    OutputsConfig,
    ReaderConfig,
)
from edge.config.sections import (
    BackupConfig,
    ClockConfig,
    DoorConfig,
    MqttConfig,
    RetentionConfig,
    WebConfig,
)
from edge.errors import UsageError


class Config(Section):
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
        """Gives the GPIO number of each input and output that is fitted."""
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
        """Says whether the door asks everybody for a PIN, at some hours at least."""
        policy = self.door.policy
        return bool(policy & WITH_PIN or (policy & WITH_LIVENESS and self.camera.noir))

    @property
    def takes_pins(self) -> bool:
        """The door takes PINs if it has a keypad, or if its policy cannot run without one."""
        return self.has_keypad or self.asks_for_pins

    def require_inputs(self) -> None:
        """Refuses settings that need a broker, a keypad or a card reader which is not there."""
        policy = self.door.policy
        if self.lock.kind == "mqtt" and not self.mqtt.host:
            raise UsageError("a lock on the MQTT broker needs a broker; set mqtt.host")
        if (with_card := policy & WITH_CARD) and not self.has_reader:
            raise UsageError(f'the policy "{min(with_card)}" needs a card reader; set reader.kind')
        if self.has_keypad or not self.asks_for_pins:
            return
        if not policy & WITH_PIN:
            raise UsageError("camera.noir needs a keypad, for when the picture has no colour")
        raise UsageError(
            f'the policy "{max(policy & WITH_PIN)}" needs a keypad; turn on keypad.usb or '
            "keypad.screen, or take the PIN out of door.policy"
        )
