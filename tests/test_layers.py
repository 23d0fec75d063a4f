"""The console, the commands and Home Assistant hand the store to `admin`, and do not read it."""

import ast
import re
from pathlib import Path

import pytest

EDGE = Path(__file__).parent.parent / "edge"
CALLERS = [*EDGE.glob("web/**/*.py"), *EDGE.glob("cli/**/*.py"), EDGE / "bridge/home_assistant.py"]
PURE_FUNCTIONS = {"clean_name", "cause", "is_damage"}


def store_reads(source):
    """Yields each use of a store's contents, and each import of the store's code but for types."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and node.attr not in ("folder", "close"):
            if re.search(r"(\b|_)store(\(\))?$", ast.unparse(node.value)):
                yield ast.unparse(node)
        elif isinstance(node, ast.ImportFrom) and str(node.module).startswith("edge.store"):
            names = {each.name for each in node.names} - PURE_FUNCTIONS
            yield from filter(str.islower, names)


def test_only_admin_reads_the_store():
    assert [(path.name, read) for path in CALLERS for read in store_reads(path.read_text())] == []


@pytest.mark.parametrize(
    "source",
    ["store.people.all()", "store().setup()", "self._store.events", "from edge.store import doors"],
)
def test_a_read_is_noticed(source):
    assert list(store_reads(source))
