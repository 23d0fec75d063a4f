import os
from pathlib import Path

import cv2
import pytest
from machines import Machine, cable

JOURNAL_LINES = 300
_MACHINES = pytest.StashKey[list]()


@pytest.fixture(scope="module")
def make_machine(request, shared, tmp_path_factory):
    disks, folder = Path(os.environ["FOVEAGATE_DISKS"]), tmp_path_factory.mktemp("site")
    # The person whom the released disk has enrolled, in three other clips.
    frames = sorted(shared.glob("faces/nuaa/live/0001/day1-[234]/*"))
    (folder / "film").write_bytes(b"".join(cv2.imread(str(file)).tobytes() for file in frames))
    machines = request.config.stash[_MACHINES] = []

    def make(disk, niceness=0):
        count = len(machines)
        machines.append(Machine(folder, count + 1, plugs[count], disks, disk, niceness))
        return machines[-1]

    with cable() as plugs:
        yield make
        for machine in machines:
            machine.cut_power()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed:
        for machine in item.config.stash.get(_MACHINES, []):
            lines = machine.journal().splitlines()[-JOURNAL_LINES:]
            report.sections.append((f"The journal of {machine.address}", "\n".join(lines)))
    return report
