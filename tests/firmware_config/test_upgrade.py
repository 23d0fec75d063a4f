import itertools
import shutil

import pytest

from firmware_config import source

KEPT = "kept/before-upgrade"
RUNNING = ["foveagate", "foveagate-web"]


def stores(pi):
    return sorted(path for path in pi.files() if ".db" in path)


def upgrade(door, store_format):
    door.new_version(store_format)
    door.do("install")
    door.sql(f"PRAGMA user_version = {store_format}")  # as the service does when it starts


def as_bundle(folder):
    (folder / "pyproject.toml").unlink()
    for name in "wheels/bookworm/foveagate-2.whl", "networks/detector":
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(name)
    sums = source.checksums(folder, "wheels", "networks", *source.INSTALLER)
    (folder / "SHA256SUMS").write_text(sums)


def test_an_upgrade_keeps_one_old_version_and_one_copy_of_the_store(door):
    upgrade(door, 1)
    old = door.version()
    upgrade(door, 2)
    assert "systemctl restart foveagate.service\n" in door.log
    assert door.version("previous") == old != door.version()
    assert len(list((door / "opt/foveagate/versions").iterdir())) == 2
    assert stores(door) == [
        "var/lib/foveagate/foveagate.db",
        f"var/lib/foveagate/{KEPT}/foveagate.db",
    ]
    assert door.people(KEPT) == ["ann", "bob", "cy"]
    assert door.sql("PRAGMA user_version", KEPT) == [(1,)]
    assert (door / stores(door)[1]).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("failing", ["pip install", "import evdev", "models install", "doctor"])
def test_a_version_that_fails_a_check_leaves_the_door_alone(door, failing):
    def in_use():
        return {path: data for path, data in door.files().items() if "/versions/" not in path}

    before = in_use()
    door.new_version(2)
    door.put("fake/failing", failing)
    assert "failed with status" in door.refusal("install", "--relay-pin", 22)
    assert "systemctl" not in door.log
    assert in_use() == before


def test_a_version_that_does_not_start_says_how_to_go_back(door):
    door.new_version()
    door.put("fake/failing", "restart foveagate.service")
    assert "foveagate-setup rollback" in door.refusal("install")


def test_a_version_that_never_started_does_not_become_the_way_back(door):
    working = door.version()
    door.new_version(2)
    door.put("fake/failing", "restart foveagate.service")
    door.refusal("install")
    door.sql("PRAGMA user_version = 2")
    (door / "fake/failing").unlink()
    upgrade(door, 3)
    assert door.version("previous") == working
    assert door.sql("PRAGMA user_version", KEPT) == [(1,)]


def test_a_bundle_needs_no_internet(door):
    as_bundle(door.project)
    door.put("fake/failing", "apt-get")
    old = door.version()
    door.do("install")
    assert f"--no-index --find-links {door.project.as_uri()}/wheels/bookworm " in door.log
    assert "models install --from " in door.log
    assert door.version("previous") == old


def test_a_damaged_bundle_or_one_for_another_release_is_refused(door):
    as_bundle(door.project)
    before = door.files()
    door.put("etc/os-release", "VERSION_CODENAME=trixie")
    assert "no wheels for trixie" in door.refusal("install")
    (door.project / "networks/detector").write_text("cut sh")
    assert "networks/detector is missing or damaged" in door.refusal("install")
    assert door.files().keys() == before.keys()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["install", "rollback"])
def test_cut_off_at_any_point_the_door_boots_and_the_next_run_finishes(door, tmp_path, command):
    if command == "install":
        door.new_version(2)
    else:
        upgrade(door, 1)
    door.sql("DELETE FROM people WHERE name = 'bob'")
    start = shutil.copytree(door.root, tmp_path / "start", symlinks=True)
    door.do(command)
    finished = {path: data for path, data in door.files().items() if not path.endswith(".db")}
    copies = stores(door)
    for cut_at in itertools.count(1):
        shutil.rmtree(door.root)
        shutil.copytree(start, door.root, symlinks=True)
        if door.run(command, cut_at=cut_at).returncode != 9:
            break
        door.reboot()
        assert (door.active, door.people()) == (RUNNING, ["ann", "cy"])
        assert (door.version() / "whole").exists()
        door.do(command)
        assert stores(door) == copies
        assert {k: v for k, v in door.files().items() if k not in copies} == finished, cut_at
    assert cut_at > (15 if command == "install" else 5)


def test_going_back_keeps_todays_store_if_it_can(door):
    old = door.version()
    assert "no earlier version" in door.refusal("rollback")
    upgrade(door, 1)
    door.sql("DELETE FROM people WHERE name = 'bob'")
    installer = door.version() / "setup"
    door.do("rollback", folder=installer)
    assert (door.version(), door.people()) == (old, ["ann", "cy"])
    assert "systemctl restart foveagate.service\n" in door.log
    assert door.do("install", folder=installer) == "Nothing to change.\n"


def test_going_back_to_a_version_that_cannot_read_the_store_changes_nothing(door):
    upgrade(door, 2)
    before = door.files()
    assert "restore the backup" in door.refusal("rollback", folder=door.version() / "setup")
    assert (door.files(), door.active) == (before, RUNNING)
    assert "systemctl" not in door.log


def test_the_manuals_way_back_keeps_the_configuration(door):
    door.do("install", "--relay", "active-low")
    upgrade(door, 2)
    door.do("uninstall")
    shutil.rmtree(door / "var/lib/foveagate")
    door.new_version(1)
    door.do("install")
    door.reboot()
    assert door.active == RUNNING
    assert "active_high = false" in door.text("etc/foveagate/foveagate.toml")


@pytest.mark.parametrize("options", [[], ["--no-networks"]])
def test_an_upgrade_brings_its_networks_and_starts_with_everyone_rebuilt(door, options):
    door.new_version(2)
    door.do("install", *options)
    assert (door / "var/lib/foveagate/networks-2/SHA256SUMS").exists()
    steps = "trial models install", "systemctl stop", "snapshot adopt", "restart foveagate.service"
    assert sorted(steps, key=door.log.index) == list(steps)


def test_an_old_door_without_the_networks_stops_before_its_store_is_upgraded(pi):
    pi.do("install", "--no-networks")
    pi.reboot()
    pi.new_version(2)
    pi.do("install", "--networks")
    assert pi.log.index("systemctl stop") < pi.log.index("--state /var/lib/foveagate models")


def test_the_door_runs_again_if_the_rebuild_fails(door):
    door.new_version(2)
    door.put("fake/failing", "/lib/foveagate models install")
    door.refusal("install")
    assert door.active == RUNNING


def test_going_back_removes_the_units_that_the_earlier_version_lacks(door):
    (door.version() / "setup/systemd/foveagate-reboot.path").unlink()
    upgrade(door, 1)
    door.do("rollback")
    assert "systemctl disable --now foveagate-reboot.path" in door.log


def test_going_back_brings_the_files_that_go_with_the_earlier_units(door):
    door.do("install", "--broker")
    (door.version() / "setup/firmware_config/files/mosquitto.conf").write_text("# the old one\n")
    upgrade(door, 1)
    door.do("rollback")
    assert door.text("etc/foveagate/mosquitto.conf") == "# the old one\n"


def test_missing_fonts_do_not_stop_an_upgrade_without_the_internet(door):
    door.do("install", "--screen")
    door.put("fake/packages", door.text("fake/packages").replace("fonts-noto", "other"))
    door.put("fake/packages", door.text("fake/packages").replace("mosquitto", "other"))
    door.put("fake/failing", "apt-get")
    door.new_version()
    assert "may show boxes" in door.do("install")
    assert "Mosquitto is not installed" in door.refusal("install", "--broker")


def test_going_back_to_a_version_that_fails_a_check_changes_nothing(door):
    upgrade(door, 1)
    new = door.version()
    door.put("fake/failing", "doctor")
    door.refusal("rollback")
    assert (door.version(), door.active) == (new, RUNNING)
