"""`foveagate admin`."""

from argparse import Namespace

from edge.admin import logins
from edge.cli.asking import secret
from edge.cli.context import actor, handed_back, state_of, store_of
from edge.errors import DamagedStoreError, UsageError
from edge.store.admins import Role
from edge.terminal import say


def admin(arguments: Namespace) -> int:
    name, role = arguments.name, arguments.role and Role(arguments.role)
    if not name and (arguments.remove or role):
        raise UsageError("--remove and --role need the admin's NAME")
    if arguments.code:
        say(_code(arguments))
        return 0
    with store_of(arguments, create=bool(name)) as store:
        if arguments.remove:
            logins.remove(store, actor(), name, last=True)
            say(f"{name}: no longer an admin")
        elif role and store.admins.named(name):
            say(f"{name}: now an {logins.set_role(store, actor(), name, role).role}")
        elif name:
            logins.set_password(store, actor(), name, secret("password", new=True), role)
            say(f"{name}: password set")
        else:
            names = [a.name + f" ({a.role})" * (a.role != Role.ADMIN) for a in store.admins.all()]
            say("\n".join(names) or "There is no admin yet.")
    return 0


def _code(arguments: Namespace) -> str:
    try:
        with store_of(arguments, create=True) as store:
            code = logins.new_code(store, actor(), arguments.name)
    except DamagedStoreError:
        with handed_back(state_of(arguments)) as folder:
            code = logins.write_code(folder, arguments.name)
        return (
            f"{code}: the store is damaged; enter it at /admin within an hour, to restore a backup"
        )
    return f"{code}: enter it at /admin/setup within an hour"
