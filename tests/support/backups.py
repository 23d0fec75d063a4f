"""What the tests of backups compare."""

import io
from contextlib import closing

from edge.admin import backup as backups
from edge.admin.actors import full_admin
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
    source = backups.from_file(io.BytesIO(file.read_bytes()), "b", SECRET)
    return backups.plan(folder, full_admin("a test"), source, config)
