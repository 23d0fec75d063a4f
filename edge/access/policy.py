"""What a visitor must show for the door to open."""

from enum import StrEnum

from edge.errors import UsageError


class Policy(StrEnum):
    FACE_AND_PIN = "face+pin"
    FACE = "face"
    CMQE = "cmqe"


_UNMET_NEEDS = {
    Policy.FACE_AND_PIN: "a keypad",
    Policy.FACE: "the verifier and liveness networks",
}


def require_usable(policy: Policy) -> None:
    """Refuses a policy whose needs are not met; stepping down is the owner's choice alone."""
    if need := _UNMET_NEEDS.get(policy):
        raise UsageError(
            f'the policy "{policy}" needs {need}, which this version does not support. To open '
            'for a face alone, even in a photograph, set policy = "cmqe" under [door] in the '
            "configuration, or give replay --policy cmqe"
        )
