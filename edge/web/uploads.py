"""How much a request may bring, and where it is kept meanwhile."""

import shutil
import tempfile
from typing import IO, Any

from flask import Request, abort, request
from werkzeug.datastructures import FileStorage

from edge.errors import InputError
from edge.formats.backup import MAX_FILE
from edge.store.admins import Admin, Role
from edge.web.site import site

MAX_PHOTOS = 20
MAX_PARTS = 1000  # of a form; far above the photos allowed, so that those get their own message
FORM, PHOTOS = 64 << 10, 100 << 20  # bytes
RULES = (
    f"Too large. One upload may have {MAX_PHOTOS} photos of {PHOTOS >> 20} MB together, or one "
    "backup, and only while you are logged in."
)
NO_ROOM = (
    "That backup is too large. The door needs twice its size free on its disk, and no backup has "
    f"more than {MAX_FILE >> 30} GB."
)
_BACKUP_ENDPOINT = "backup.upload"
_LIMITS = dict.fromkeys(["enrolment", "guide", "why", "members"], PHOTOS)


class UploadRequest(Request):
    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        if self.endpoint == _BACKUP_ENDPOINT:
            return backup_file()
        return super()._get_file_stream(*args, **kwargs)


def backup_file() -> IO[bytes]:
    """Gives a nameless file beside the store, since Debian 13 keeps /tmp in memory."""
    return tempfile.TemporaryFile(dir=site().folder)


def room_for_backup() -> int:
    """Gives the bytes of the largest one, which leaves the store as much room to take it in."""
    return min(MAX_FILE, shutil.disk_usage(site().folder).free // 2)


def limit(sender: Admin | None) -> None:
    """Refuses before anything is read."""
    most, refusal = _LIMITS.get(request.blueprint or "", FORM) if sender else FORM, RULES
    if request.endpoint == _BACKUP_ENDPOINT and sender and sender.role == Role.ADMIN:
        most, refusal = room_for_backup(), NO_ROOM
    request.max_content_length = most
    if (request.content_length or 0) > most:
        abort(413, refusal)


def files(field: str, max_files: int) -> list[FileStorage]:
    chosen = [file for file in request.files.getlist(field) if file.filename]
    if not chosen:
        raise InputError("choose a file first")
    if len(chosen) > max_files:
        raise InputError(f"{len(chosen)} files, and one upload may have {max_files} at most")
    return chosen
