"""`foveagate admin`."""

from argparse import Namespace

from edge.admin import logins
from edge.cli.asking import secret
from edge.cli.context import actor, store_of
from edge.cli.output import say
from edge.errors import UsageError
from edge.store.admins import Role


def admin(arguments: Namespace) -> int:
    name, role = arguments.name, arguments.role and Role(arguments.role)
    if not name and (arguments.remove or role):
        raise UsageError("--remove and --role need the admin's NAME")
    with store_of(arguments, create=bool(name or arguments.code)) as store:
        if arguments.code:
            say(f"{logins.new_code(store, actor(), name)}: enter it at /admin/setup within an hour")
        elif arguments.remove:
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
