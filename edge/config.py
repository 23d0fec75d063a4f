"""The configuration file: typed and bounded, with no key left unread."""

import tomllib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from edge.access.policy import Policy, Security
from edge.errors import UsageError


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class DoorConfig(_Section):
    policy: Policy = Field(default=Policy.FACE_AND_PIN, strict=False)
    security: Security = Field(default=Security.STANDARD, strict=False)
    unlock_seconds: float = Field(default=5, ge=0.1, le=30)
    least_face_share: float = Field(default=0.18, ge=0.12, le=0.8)


class CameraConfig(_Section):
    kind: Literal["picamera2", "usb", "recording"] = "picamera2"
    index: int = Field(default=0, ge=0, le=63)
    width: int = Field(default=640, ge=160, le=1920)
    height: int = Field(default=480, ge=120, le=1920)
    path: Path | None = Field(default=None, strict=False)

    @model_validator(mode="after")
    def _path_goes_with_recording(self) -> Self:
        if (self.kind == "recording") != (self.path is not None):
            raise ValueError('path and kind = "recording" go together')
        return self


class LockConfig(_Section):
    kind: Literal["gpio", "simulated"] = "gpio"
    pin: int = Field(default=17, ge=2, le=27)
    active_high: bool = True


class Config(_Section):
    door: DoorConfig = DoorConfig()
    camera: CameraConfig = CameraConfig()
    lock: LockConfig = LockConfig()


def read_config(path: Path, only: str | None = None) -> Config:
    """With `only`, the other known sections keep their defaults, whatever is wrong in them."""
    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        ignored = Config.model_fields.keys() - {only} if only else set()
        return Config.model_validate({k: v for k, v in sections.items() if k not in ignored})
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {_describe(error)}") from None


def _describe(error: ValidationError) -> str:
    """Each fault after the dotted name of its key, on one line."""
    return "; ".join(
        ".".join(map(str, fault["loc"]))
        + ": "
        + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"])
        for fault in error.errors()
    )
