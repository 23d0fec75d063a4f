"""The primary's own Mosquitto as it is installed, and what a wrong connection says."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import closing

import pytest
from sites import says

from edge.admin.actors import full_admin
from edge.admin.integrations import sending
from edge.admin.site import doors, pairing
from edge.bridge import broker, joining
from edge.bridge.protocol import Topics
from edge.cli.main import main
from edge.config import MqttConfig
from edge.errors import FoveagateError, MistypedError
from edge.formats.site_keys import Code
from edge.hardware.mqtt import (
    Account,
    Connected,
    Connection,
    Fetched,
    Message,
    configured_account,
    pinned,
)
from tools.benchmark.simulated_site import Mosquitto, until

OWN = {"host": None, "tls": True}


@pytest.fixture
def front(make_door, idle_mosquitto):
    door = make_door("Front", broker=True, **OWN)
    door.start()
    door.invite("Back")
    until((door.folder / "broker/passwords").exists)
    idle_mosquitto.configure_as_installed(door.folder)
    idle_mosquitto.start()
    return door


def outcome(account):
    with closing(Connection(account)) as connection:
        until(lambda: Connected() in connection.receive(0.05) or connection.problem)
        return connection.problem


def account_of(door):
    member = joining.Membership.model_validate(door.store.replication.get("membership"))
    return joining.account_of(door.config.mqtt, member.number, member.broker)


def test_a_door_joins_with_no_settings_and_its_account_ends_when_it_is_expelled(
    make_door, front, idle_mosquitto
):
    front.store.people.add("Ann")
    back, side = make_door("Back", **OWN), make_door("Side", **OWN)
    for door in back, side:
        door.join(front.invite(door.folder.name))
        door.start()
    until(lambda: back.store.people.named("Ann"))

    topics = Topics.of(pairing.site_keys(front.store).public_key)
    with closing(Connection(account_of(back))) as connection:
        until(lambda: Connected() in connection.receive(0.05))
        connection.subscribe(topics.under("#"))
        connection.publish(topics.to_door(1, back.store.doors.own()), b"from a follower")
        connection.fetch("nothing")
        got = []
        until(lambda: got.extend(connection.receive(0.05)) or Fetched("nothing") in got)
        front.store.people.add("Cy")
        until(lambda: side.store.people.named("Cy"))
        until(lambda: got.extend(connection.receive(0.05)) or topics_of(got))
    assert b"from a follower" not in [each.payload for each in got if isinstance(each, Message)]
    assert all("/to/door1/" in topic for topic in topics_of(got))

    (restart := front.folder / "broker/restart").unlink()
    pairing.expel(front.store, full_admin("admin"), "Back")
    until(restart.exists)
    idle_mosquitto.kill()  # as foveagate-broker.path has it
    idle_mosquitto.start()
    front.store.people.add("Bob")
    until(lambda: side.store.people.named("Bob"))
    assert "refuses this door" in outcome(account_of(back))
    says(back, "Back", "has been expelled")


def test_home_assistant_has_a_broker_of_its_own_beside_the_primarys(
    make_door, front, stack, tmp_path
):
    home = Mosquitto(tmp_path / "home")
    stack.callback(home.kill)
    front.stop()
    at_home = {"host": "127.0.0.1", "port": home.port, "tls": False, "home_assistant": True}
    front, back = make_door("Front", broker=True, **at_home), make_door("Back", **at_home)
    front.start()
    back.join(front.invite("Back"))
    back.start()
    front.store.people.add("Ann")
    until(lambda: back.store.people.named("Ann"))
    status = until(lambda: (now := doors.bridge_status(back.store)).home_problem and now)
    assert f":{home.port} cannot be reached" in status.problems(back.store, None)[0]

    home.start()
    found = {f"homeassistant/device/{door.store.identity()}/config" for door in (front, back)}
    with closing(Connection(Account("127.0.0.1", home.port, None))) as connection:
        until(lambda: Connected() in connection.receive(0.05))
        connection.subscribe("#")
        connection.fetch("homeassistant/#")
        heard = set()
        until(lambda: heard.update(connection.receive(0.05)) or found <= topics_of(heard))
    assert not any("/door1/" in topic for topic in topics_of(heard))


def topics_of(inputs):
    return {each.topic for each in inputs if isinstance(each, Message)}


def test_a_broker_that_hangs_holds_up_nothing_else():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        account = Account("127.0.0.1", silent.getsockname()[1], ssl.create_default_context())
        with closing(Connection(account)) as connection:
            connection.receive(0)
            with silent.accept()[0]:
                assert connection.receive(0) == [] and not connection.problem


def test_a_follower_can_be_told_its_primarys_new_address(make_door, front):
    back = make_door("Back", **OWN)
    back.join(front.invite("Back"))
    assert account_of(back).host == "127.0.0.1"
    assert account_of(make_door("Back", primary="new.local")).host == "new.local"


@pytest.mark.parametrize("status", [0, 1])
def test_an_installed_door_starts_its_bridge_when_it_invites_or_joins(
    status, mosquitto, make_door, tmp_path, monkeypatch, capsys
):
    started = []

    def start_bridge(root):
        started.append(root)
        if status:
            raise FoveagateError("no answer")

    monkeypatch.setattr("edge.admin.system.privileged.Privileged.start_bridge", start_bridge)
    config = tmp_path / "door.toml"
    config.write_text(f'[mqtt]\nhost = "127.0.0.1"\nport = {mosquitto.port}\ntls = false')

    def run(door, *command):
        assert main(["--state", str(door.folder), "--config", str(config), *command]) == 0
        out, err = capsys.readouterr()
        assert ("The bridge did not start" in err) == bool(status)
        return out

    front = make_door("Front")
    front.start()
    line = run(front, "doors", "invite", "Back")
    assert "now Back" in run(make_door("Back"), *line.split()[2:])
    assert len(started) == 2


def test_a_code_is_not_sent_to_another_sites_broker(make_door, front):
    code = make_door("Elsewhere", broker=True, **OWN).invite("Back")
    with pytest.raises(FoveagateError, match="not the one that made this code"):
        make_door("Back", **OWN).join(code)


def test_the_brokers_files_are_the_same_after_a_restore(front, tmp_path):
    broker.write_files(tmp_path, pairing.site_keys(front.store), [])
    for name in "tls.pem", "passwords":
        files = [folder / "broker" / name for folder in (front.folder, tmp_path)]
        assert files[0].read_bytes() == files[1].read_bytes()


def test_tls_is_the_default_and_an_unknown_certificate_is_refused(front, idle_mosquitto):
    config = MqttConfig(host="127.0.0.1", port=idle_mosquitto.port)
    assert "certificate that is not trusted" in outcome(joining.account_of(config, 1, None))


def test_a_broker_without_tls_is_named_as_such(mosquitto):
    config = MqttConfig(host="127.0.0.1", port=mosquitto.port)
    assert "does not speak TLS" in outcome(joining.account_of(config, 1, None))


@pytest.mark.parametrize("saved", [b"hunter 22", b"\xef\xbb\xbfhunter 22\r\n"])
def test_a_password_is_read_as_editors_save_it_and_is_never_shown(idle_mosquitto, tmp_path, saved):
    accounts, file = tmp_path / "accounts", tmp_path / "password"
    subprocess.run(["mosquitto_passwd", "-c", "-b", accounts, "door", "hunter 22"], check=True)
    idle_mosquitto.configure(f"password_file {accounts}")
    idle_mosquitto.start()
    file.write_bytes(saved)
    where = {"host": "127.0.0.1", "port": idle_mosquitto.port, "tls": False, "password_file": file}
    right, wrong = (
        joining.account_of(MqttConfig(username=name, **where), 1, None) for name in ("door", "gate")
    )
    assert outcome(right) is None
    assert "refuses this door" in outcome(wrong)
    assert "hunter" not in outcome(wrong) + repr(wrong)


@pytest.mark.parametrize(
    "typed", ["", "é", "ABCDE", Code(1, bytes(10)).text.replace("AA", "AB", 1)]
)
def test_a_mistyped_code_is_refused_at_once(typed):
    with pytest.raises(MistypedError):
        Code.parse(typed)


@pytest.mark.parametrize(
    ("settings", "command", "cause"),
    [
        ("", ["bridge"], "no broker is set"),
        ("", ["doors", "invite", "Back"], "need a broker"),
        ("", ["doors", "join", Code(1, bytes(10)).text], "no broker is set"),
        ("", ["doors", "join", Code(1, bytes(10), bytes(8), bytes(8)).text], "--primary"),
        ('host = "127.0.0.1"\nca_file = "/missing"', ["bridge"], "/missing: No such file"),
    ],
)
def test_wrong_settings_say_what_to_do(foveagate, tmp_path, settings, command, cause):
    (config := tmp_path / "door.toml").write_text(f"[mqtt]\n{settings}")
    done = foveagate("--config", config, *command)
    assert done.status == 2 and cause in done.err


def test_joining_does_not_erase_people_unasked(foveagate, store):
    done = foveagate("doors", "join", Code(1, bytes(10)).text)
    assert done.status == 1 and "--replace" in done.err


def test_the_demo_the_door_and_the_console_import_none_of_it():
    modules = "edge.cli.main, edge.cli.demo, edge.web.server, edge.door.service"
    line = [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    imported = subprocess.run(line, capture_output=True, text=True, check=True).stdout.split()
    assert not {"paho", "edge.bridge"} & set(imported)


@pytest.mark.parametrize("unit", ["bridge", "broker"])
def test_the_units_are_hardened(root, unit):
    if not shutil.which("systemd-analyze"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs systemd-analyze")
    line = ["systemd-analyze", "security", "--offline=true", f"systemd/foveagate-{unit}.service"]
    report = subprocess.run(line, cwd=root, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"Overall exposure level for \S+: ([\d.]+)", report)[1]) <= 2.5


def test_only_new_accounts_ask_for_a_restart_and_the_request_waits_for_systemd(front, root):
    watched = (root / "systemd/foveagate-broker.path").read_text()
    restart = front.folder / re.search("^PathExists=/var/lib/foveagate/(.*)", watched, re.M)[1]
    until(restart.exists)
    restart.unlink()
    broker.write_files(front.folder, pairing.site_keys(front.store), [])
    assert not restart.exists()


@pytest.mark.parametrize("context", ["broker", "pinned", "webhook"])
def test_pythons_stricter_default_for_authorities_is_not_taken_up(context, monkeypatch):
    """Python 3.13 would refuse an authority that was made as Mosquitto's manual says."""

    def as_python_3_13(**given):
        made = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        made.verify_flags |= ssl.VERIFY_X509_STRICT
        contexts.append(made)
        return made

    contexts = []
    monkeypatch.setattr(ssl, "create_default_context", as_python_3_13)
    {
        "broker": lambda: configured_account(MqttConfig(host="127.0.0.1")),
        "pinned": lambda: pinned("a certificate"),
        "webhook": lambda: sending.client().close(),
    }[context]()
    [made] = contexts
    assert (made.verify_flags & ssl.VERIFY_X509_STRICT, made.verify_mode) == (0, ssl.CERT_REQUIRED)
