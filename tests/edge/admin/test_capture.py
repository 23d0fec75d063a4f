import pytest
from people import ANN, STRANGER, timed, visit

from edge.errors import InputError
from edge.training.capture import CancelledError, Guide
from edge.vision.photos import entries, read_photo


def frames(pictures):
    return (frame for frame in timed(pictures, rate=2))


@pytest.fixture
def enrol(foveagate, store, monkeypatch):
    def at_the_camera(pictures):
        monkeypatch.setattr("edge.hardware.cameras.camera_frames", lambda config: frames(pictures))
        return foveagate("enrol", "dee", "--camera")

    return at_the_camera


def test_enrolling_at_the_camera(enrol, foveagate):
    assert (
        "too dark" in enrol([each // 14 for each in visit(STRANGER, 20)] * 9).err.splitlines()[-1]
    )
    done = enrol(visit(STRANGER, 20) * 9)
    assert (done.out, "to your left" in done.err) == ("dee: enrolled, 5 faces\n", True)
    assert {face["origin"] for face in foveagate("faces", "dee", "--json").records} == {"camera"}


def test_a_camera_that_is_upside_down_is_named_as_the_cause(enrol):
    done = enrol([picture[::-1, ::-1].copy() for picture in visit(STRANGER, 20)])
    assert (done.status, "upside down; add 180 to rotation" in done.err) == (1, True)


@pytest.mark.parametrize("after", [5, 16])
def test_nobody_is_enrolled_if_a_second_person_steps_in(enrol, store, after):
    done = enrol(visit(STRANGER, after) + visit(ANN, 20) * 2)
    assert (done.status, "stepped in" in done.err, store.people.named("dee")) == (1, True, [])


def test_the_networks_tell_a_second_person_from_another_pose(verified, shared):
    one, other = (
        [read_photo(photo) for photo in entries(shared / "faces/gt" / name)]
        for name in ("s01", "s02")
    )
    assert len(Guide(verified, 0.12).capture(frames(one * 2))) >= 3
    with pytest.raises(InputError, match="stepped in"):
        Guide(verified, 0.12).capture(frames(one + other))


def test_a_capture_that_is_cancelled_gives_nothing(recogniser):
    guide, closed = Guide(recogniser, 0.18), []

    def until_four():
        try:
            for frame in frames(visit(STRANGER, 20) * 9):
                if len(guide.taken) == 4:
                    guide.cancel()
                yield frame
        finally:
            closed.append(True)

    with pytest.raises(CancelledError):
        guide.capture(until_four())
    assert closed
