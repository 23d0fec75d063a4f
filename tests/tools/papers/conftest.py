import pytest
from joblib import parallel_config
from people import drawn, write
from threadpoolctl import threadpool_limits

from edge.terminal import Problems
from tools.papers.people import survey


@pytest.fixture(scope="module", autouse=True)
def _in_this_process():
    """Starting workers costs more than these small jobs do."""
    with parallel_config("sequential"), threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def four(tmp_path_factory):
    """A folder of four drawn people, with two photos each."""
    folder = tmp_path_factory.mktemp("drawn") / "four"
    for person in range(1, 5):
        write(folder / f"p{person}", [drawn(person, shot) for shot in range(2)])
    return folder


@pytest.fixture(scope="module")
def surveyed(four, _in_this_process):
    return survey(four, Problems())
