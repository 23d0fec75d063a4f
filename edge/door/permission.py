"""Holds a recognised face against the rules, as they stand at this moment."""

from edge.access.decision import Decision, Reason
from edge.access.policy import Policy
from edge.config import DoorConfig
from edge.hardware.clock import WallClock
from edge.store.accounts import Accounts
from edge.store.people import Store


class Porter:
    def __init__(self, config: DoorConfig, store: Store, clock: WallClock) -> None:
        self._config, self._accounts, self._clock = config, Accounts(store), clock

    def review(self, decision: Decision) -> Decision:
        """A grant stands, or becomes a refusal or a request for a PIN."""
        if not (seen := decision.person):
            return decision
        time, moment = decision.time, self._clock()
        if seen.twin:  # their PIN will say whose rules apply
            twins = tuple(account.person for account in self._accounts.twins(seen.twin))
            return Decision(time, Reason.PIN_NEEDED, claimants=twins)
        if not (account := self._accounts.numbered(seen.id)):
            return Decision(time, Reason.UNKNOWN)
        person, hours = account.person, self._config.face_alone_hours
        if refusal := account.permission.refusal(moment):
            return Decision(time, refusal, person)
        enough = self._config.policy is not Policy.FACE_AND_PIN or (
            hours and moment and hours.cover(moment)
        )
        if enough and not seen.unproven and not person.twin:
            return Decision(time, Reason.RECOGNISED, person)
        if not account.pin_hash:
            return Decision(time, Reason.NO_PIN, person)
        return Decision(time, Reason.PIN_NEEDED, person, claimants=(person,))
