"""What a visitor must show for the door to open, and how sure the door must be."""

from enum import StrEnum

from edge.errors import UsageError


class Policy(StrEnum):
    FACE_AND_PIN = "face+pin"
    FACE = "face"
    CMQE = "cmqe"


class Security(StrEnum):
    STANDARD = "standard"
    STRICT = "strict"


def require_usable(policy: Policy, has_liveness: bool) -> None:
    """Refuses a policy whose needs are not met; stepping down is the owner's choice alone."""
    if policy is Policy.FACE_AND_PIN:
        raise UsageError(
            'the policy "face+pin" needs a keypad, which this version does not support. Under '
            '[door] in the configuration, or with replay --policy, choose policy = "face" (a live '
            'face alone) or policy = "cmqe" (a face alone, even in a photograph)'
        )
    if policy is Policy.FACE and not has_liveness:
        raise UsageError('the policy "face" needs the networks; run `foveagate models install`')
