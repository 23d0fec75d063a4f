"""The configuration file is typed and bounded, and no key in it is left unread."""

from edge.config.devices import CameraConfig, InputsConfig, KeypadConfig, LockConfig, ReaderConfig
from edge.config.model import Config
from edge.config.reading import config_text, parse_config, read_config, read_password
from edge.config.sections import (
    DEFAULT_NOTICE,
    BackupConfig,
    ClockConfig,
    DoorConfig,
    MqttConfig,
    RetentionConfig,
)
from edge.config.values import WHOLE_PICTURE

__all__ = [
    "DEFAULT_NOTICE",
    "WHOLE_PICTURE",
    "BackupConfig",
    "CameraConfig",
    "ClockConfig",
    "Config",
    "DoorConfig",
    "InputsConfig",
    "KeypadConfig",
    "LockConfig",
    "MqttConfig",
    "ReaderConfig",
    "RetentionConfig",
    "config_text",
    "parse_config",
    "read_config",
    "read_password",
]
