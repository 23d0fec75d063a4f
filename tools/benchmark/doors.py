"""Times a new follower, a revocation at many followers, and one change in a long list.

Every bridge and store is real, and they all share this machine with Mosquitto.
"""

import logging
import multiprocessing
import os
import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from multiprocessing.connection import Connection as Pipe
from pathlib import Path

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.config import MqttConfig
from edge.formats.site_keys import Code
from edge.hardware.mqtt import Account, Connected, Connection, Message
from edge.hardware.sockets import Answer
from edge.store.faces import Origin, StoredFace
from edge.store.templates import Templates
from tools.benchmark.simulated_site import Mosquitto, SimulatedDoor, until

FACES, FACE_BYTES = 5, 25_000
TEMPLATE_BYTES, VECTOR_BYTES = 36_000, 1_000  # random, and about as large as real ones
REPEATS, LAG_SECONDS = 5, 3

logging.getLogger("edge").setLevel(logging.ERROR)  # or each door that starts says so


@contextmanager
def site(size: int, with_faces: int) -> Iterator[tuple[SimulatedDoor, list[str], Mosquitto]]:
    """Gives a running primary, its people's tokens and its broker."""
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        mosquitto = Mosquitto(work / "mosquitto")
        stack.callback(mosquitto.kill)
        mosquitto.start()
        mqtt = MqttConfig(host="127.0.0.1", port=mosquitto.port, tls=False, home_assistant=False)
        primary = stack.enter_context(closing(SimulatedDoor(work / "primary", mqtt)))
        store = primary.store
        with store.transaction():
            tokens = [store.people.add(f"Member {number}").token for number in range(size)]
            for token in tokens[:with_faces]:
                crops = [os.urandom(FACE_BYTES) for _ in range(FACES)]
                store.faces.add(token, [StoredFace(0, each, None, Origin.PHOTO) for each in crops])
                Templates(store, "any").put(token, *map(os.urandom, [TEMPLATE_BYTES, VECTOR_BYTES]))
        primary.start()
        yield primary, tokens, mosquitto


def follow(folder: Path, mqtt: MqttConfig, code: Code) -> SimulatedDoor:
    door = SimulatedDoor(folder, mqtt)
    door.join(code)
    door.start()
    return door


def time_new_follower(size: int) -> None:
    with site(size, size) as (primary, *_):
        code, start = primary.invite("New"), time.monotonic()
        with closing(follow(primary.folder.with_name("new"), primary.config.mqtt, code)) as door:
            until(lambda: door.store.people.count() == size)
            print(f"A new follower takes in {size} people in {time.monotonic() - start:.1f} s.")


class LaggingDoor(SimulatedDoor):
    def ask(self, verb: str, **arguments: object) -> Answer:
        time.sleep(LAG_SECONDS)  # in which its bridge reads nothing from the broker
        return super().ask(verb, **arguments)


def weigh_broker(size: int) -> None:
    with site(size, size) as (primary, _, mosquitto), ExitStack() as stack:
        doors = [
            stack.enter_context(closing(kind(primary.folder.with_name(name), primary.config.mqtt)))
            for name, kind in {"a": LaggingDoor, "b": LaggingDoor, "c": SimulatedDoor}.items()
        ]
        for door in doors:
            door.join(primary.invite(door.folder.name))
            door.start()
        until(lambda: doors[-1].store.people.count() == size)
        until(lambda: all(door.store.people.count() for door in doors))
        print(
            f"While {size} people go to three followers, of which two lag, the broker holds "
            f"{mosquitto.peak_bytes() >> 20} MB at most."
        )


def host_followers(work: Path, mqtt: MqttConfig, codes: list[Code], size: int, pipe: Pipe) -> None:
    """Answers each token with the time by which all of its followers had them suspended."""
    with ExitStack() as stack:
        doors = [
            stack.enter_context(closing(follow(work / str(code.number), mqtt, code)))
            for code in codes
        ]
        until(lambda: all(door.store.people.count() == size for door in doors))
        pipe.send(None)
        while token := pipe.recv():
            for door in doors:
                while not ((found := door.store.people.get(token)) and found.rules.suspended):
                    time.sleep(0.005)
            pipe.send(time.monotonic())


def time_revocation(followers: int) -> None:
    with site(REPEATS, REPEATS) as (primary, tokens, _):
        codes = [primary.invite(f"Door {number}") for number in range(followers)]
        context, pipes, hosts = multiprocessing.get_context("spawn"), [], []
        for share in codes[::2], codes[1::2]:
            here, there = context.Pipe()
            arguments = primary.folder.parent, primary.config.mqtt, share, REPEATS, there
            hosts.append(context.Process(target=host_followers, args=arguments, daemon=True))
            hosts[-1].start()
            there.close()
            pipes.append(here)
        for pipe in pipes:
            pipe.recv()
        times = []
        for token in tokens:
            time.sleep(1)
            start = time.monotonic()
            accounts.suspend(primary.store, full_admin("benchmark"), token)
            for pipe in pipes:
                pipe.send(token)
            times.append(max(pipe.recv() for pipe in pipes) - start)
        for pipe, host in zip(pipes, hosts, strict=True):
            pipe.send(None)
            host.join()
    print(
        f"A suspension reaches all of {followers} followers in {statistics.median(times):.2f} s "
        f"(the slowest of {REPEATS}: {max(times):.2f} s)."
    )


def time_one_change(size: int) -> None:
    with site(size, REPEATS) as (primary, tokens, _), ExitStack() as stack:
        mqtt, code = primary.config.mqtt, primary.invite("Back")
        door = stack.enter_context(closing(follow(primary.folder.with_name("back"), mqtt, code)))
        until(lambda: door.store.people.count() == size and door.has_all_of(primary))
        time.sleep(2)
        listener = stack.enter_context(closing(Connection(Account("127.0.0.1", mqtt.port, None))))
        until(lambda: Connected() in listener.receive(0.1))
        listener.subscribe("foveagate/#")
        times, traffic = [], 0
        for token in tokens[:REPEATS]:
            start = time.monotonic()
            accounts.suspend(primary.store, full_admin("benchmark"), token)
            while not ((found := door.store.people.get(token)) and found.rules.suspended):
                time.sleep(0.002)
            times.append(time.monotonic() - start)
            while heard := listener.receive(0.3):
                traffic += sum(len(each.payload) for each in heard if isinstance(each, Message))
    print(
        f"One change among {size} people takes {statistics.median(times) * 1000:.0f} ms and "
        f"{traffic // REPEATS} bytes."
    )


def main() -> None:
    parser = ArgumentParser("python -m tools.benchmark.doors", description=__doc__)
    parser.add_argument("--people", type=int, default=1000, help="for the new follower")
    parser.add_argument("--followers", type=int, default=100)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10, 10_000], help="of the list")
    arguments = parser.parse_args()
    time_new_follower(arguments.people)
    weigh_broker(arguments.people)
    time_revocation(arguments.followers)
    for size in arguments.sizes:
        time_one_change(size)


if __name__ == "__main__":
    main()
