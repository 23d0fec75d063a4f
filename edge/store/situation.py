"""What a decision rests on besides the visitor, read from the store and the configuration."""

from datetime import datetime

from edge.access.authorise import Situation
from edge.access.hours import Hours
from edge.config import Config
from edge.hardware.clock import local_time
from edge.hardware.locks import lock_of
from edge.store.replication import PRIMARYS_FACE_DAYS
from edge.store.store import Store

HOURS_ENDED = "unlock_hours_ended"  # in seconds since 1970
FACES_OFF = "faces_off"


def read_situation(store: Store, config: Config, moment: datetime | None) -> Situation:
    with store.snapshot():
        ended, mode = store.settings.get(HOURS_ENDED), store.doors.mode()
        face_days = store.replication.get(PRIMARYS_FACE_DAYS)
        return Situation(
            policy=config.door.policy,
            moment=moment,
            keypad=config.takes_pins,
            face_alone_hours=config.door.face_alone_hours,
            calendar=store.settings.calendar(),
            door=store.doors.own(),
            lockdown=mode.lockdown,
            lockdown_by=mode.lockdown_by,
            faces_off=are_faces_off(store),
            unlock_hours=mode.unlock_hours,
            unlock_hours_ended=ended and local_time(ended, config.clock.zone),
            can_hold=lock_of(config).can_hold,
            face_days=config.retention.face_days if face_days is None else face_days,
        )


def is_locked_down(store: Store) -> bool:
    return store.doors.mode().lockdown


def are_faces_off(store: Store) -> bool:
    return bool(store.settings.get(FACES_OFF))


def unlock_hours(store: Store) -> Hours | None:
    return store.doors.mode().unlock_hours
