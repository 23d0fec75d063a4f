"""`foveagate bridge` and `doors`."""

import signal
import subprocess
import threading
from argparse import Namespace

from edge.admin import doors as admin
from edge.admin import membership, orders
from edge.cli.context import actor, config_of, running_door, state_of, store_of
from edge.formats.site_keys import Code
from edge.hardware.sockets import asker
from edge.paths import SYSTEM_STATE
from edge.terminal import note, result, say


def bridge(arguments: Namespace) -> int:
    from edge.bridge.service import serve

    config, stopping = config_of(arguments), threading.Event()
    with store_of(arguments, create=False) as store:
        folder = store.folder
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    serve(config, folder, asker(folder, "bridge"), stopping.is_set)
    return 0


def doors(arguments: Namespace) -> int:
    zone = config_of(arguments, "clock").clock.zone
    with store_of(arguments, create=False) as store:
        views = admin.overview(store, running_door(arguments), zone)
        problem, primary = admin.bridge_status(store).problem, store.doors.primary_name()
    if not views:
        note("This door is on its own. `foveagate doors invite NAME` lets another follow it.")
    elif problem:
        note(f"Warning: {problem}.")
    for view in views:
        health, since = view.health, view.cut_off_since
        record = {
            "name": view.name,
            "role": view.role,
            "up_to_date": view.up_to_date,
            "cut_off_since": since and since.isoformat(timespec="seconds"),
            "lock": health and health.lock,
            "mode": health and health.mode,
            "problems": view.problems,
            "waiting": view.waiting,
        }
        facts = [*([f"follows {primary}"] if primary else []), *view.facts, *view.problems]
        result(arguments.json, record, f"{view.name}: {'; '.join(facts)}")
    return 0


def invite(arguments: Namespace) -> int:
    config = config_of(arguments, "mqtt").mqtt
    with store_of(arguments, create=True) as store:
        command = membership.invite(store, actor(), config, arguments.name)
    _start_bridge(arguments)
    note("Within an hour, run this at the other door. It works once.")
    say(command)
    return 0


def join(arguments: Namespace) -> int:
    from edge.bridge.joining import ask_to_join

    config, code = config_of(arguments, "mqtt").mqtt, Code.parse(arguments.code)
    with store_of(arguments, create=True) as store:
        membership.require_free_to_join(store, arguments.replace)
        member = ask_to_join(config, code, arguments.primary)
        membership.join(store, actor(), member.model_dump(mode="json"))
    _start_bridge(arguments)
    say(f"This door is now {member.name}, and follows {member.primary}.")
    return 0


def leave(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        membership.leave(store, actor())
    say("This door is on its own again, with the list that it had. Expel it at the primary too.")
    return 0


def expel(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        membership.expel(store, actor(), arguments.name)
    say(f"{arguments.name} is expelled. {membership.AFTER_EXPELLING}")
    return 0


def unlock(arguments: Namespace) -> int:
    return _order(arguments, "unlock")


def lockdown(arguments: Namespace) -> int:
    return _order(arguments, "end_lockdown" if arguments.end else "lockdown")


def _order(arguments: Namespace, action: orders.OrderAction) -> int:
    with store_of(arguments, create=False) as store:
        say(orders.give_order(store, actor(), arguments.name, action, running_door(arguments)))
    return 0


def _start_bridge(arguments: Namespace) -> None:
    if state_of(arguments).resolve() != SYSTEM_STATE.resolve():
        note("Keep `foveagate bridge` running here.")
    elif subprocess.run(["systemctl", "enable", "--now", "--quiet", "foveagate-bridge"]).returncode:
        note("Now start the bridge: sudo systemctl enable --now foveagate-bridge")
