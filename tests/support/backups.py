"""What the tests of backups compare."""

import io
from contextlib import closing

from edge.admin.actors import full_admin
from edge.admin.backup import restoring
from edge.formats.backup import read_backup
from edge.store.store import Store

SECRET = "a lóng passphrase"


def contents(folder):
    with closing(Store(folder, read_only=True)) as store:
        return [
            (each, [face[1:] for face in store.faces.of(each.person.token)])
            for each in store.people.all()
        ]


def accounts(folder):
    return {account.person.name: account for account, _ in contents(folder)}


def plan_of(folder, file, config=None):
    backup = read_backup(io.BytesIO(file.read_bytes()), "b", SECRET)
    return restoring.plan(folder, full_admin("a test"), backup, config)


def files_with(folder, *traces):
    """Gives the names of the files that hold any of these bytes."""
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.name for file in files if any(map(file.read_bytes().__contains__, traces))}
