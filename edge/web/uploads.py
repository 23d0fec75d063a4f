"""How much a request may bring."""

from flask import abort, request
from werkzeug.datastructures import FileStorage

from edge.errors import InputError

MAX_PHOTOS = 20
MAX_PARTS = 1000  # of a form; far above the photos allowed, so that those get their own message
FORM, PHOTOS, BACKUP = 64 << 10, 100 << 20, 500 << 20  # bytes
RULES = (
    f"Too large. One upload may have {MAX_PHOTOS} photos of {PHOTOS >> 20} MB together, or a "
    f"backup of {BACKUP >> 20} MB, and only while you are logged in."
)
_LIMITS = dict.fromkeys(["enrolment", "guide", "why", "members"], PHOTOS) | {"backup": BACKUP}


def limit(logged_in: bool) -> None:
    """Refuses before anything is read."""
    request.max_content_length = _LIMITS.get(request.blueprint or "", FORM) if logged_in else FORM
    if (request.content_length or 0) > request.max_content_length:
        abort(413)


def files(field: str, max_files: int) -> list[FileStorage]:
    chosen = [file for file in request.files.getlist(field) if file.filename]
    if not chosen:
        raise InputError("choose a file first")
    if len(chosen) > max_files:
        raise InputError(f"{len(chosen)} files, and one upload may have {max_files} at most")
    return chosen
