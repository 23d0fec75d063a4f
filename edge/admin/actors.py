"""An actor is whoever asks for an operation. The audit trail records their name."""

from dataclasses import dataclass

from edge.errors import FoveagateError
from edge.store.admins import Role


@dataclass(frozen=True)
class Actor:
    name: str
    role: Role


class NotAllowedError(FoveagateError):
    """The actor's role does not allow this operation."""


def full_admin(name: str) -> Actor:
    """The command line, the demo and a primary's order at a follower may do everything."""
    return Actor(name, Role.ADMIN)
