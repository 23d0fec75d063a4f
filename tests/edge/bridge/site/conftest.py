import pytest
from sites import settle

from edge.bridge import primary


@pytest.fixture(autouse=True)
def no_wait_after_a_restore(monkeypatch):
    monkeypatch.setattr(primary, "RESTORE_WAIT_SECONDS", 0)


@pytest.fixture
def front(make_door, mosquitto):
    door = make_door("Front")
    door.start()
    return door


@pytest.fixture
def follower(make_door, front):
    def make(name, primary=front):
        door = make_door(name)
        door.join(primary.invite(name))
        door.start()
        settle(primary, door)
        return door

    return make
