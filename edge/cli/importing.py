"""`foveagate import`, which loads only what the kind of file needs."""

import zipfile
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

_LISTS = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"}
_WORKBOOK = "xl/workbook.xml"


def import_(arguments: Namespace) -> int:
    if _is_gallery(arguments.file):
        from edge.cli.enrol import import_gallery

        return import_gallery(arguments)
    from edge.cli.members import import_ as import_list

    return import_list(arguments)


def _is_gallery(path: Path) -> bool:
    """A damaged one too, so that the message speaks of a gallery."""
    if not path.is_file():  # such as a pipe, which can be read only once
        return False
    with suppress(zipfile.BadZipFile, ValueError, RuntimeError), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return "gallery.json" in names or not (_WORKBOOK in names or path.suffix.lower() in _LISTS)
    with path.open("rb") as file:
        return path.suffix.lower() not in _LISTS and file.read(4) == b"PK\3\4"
