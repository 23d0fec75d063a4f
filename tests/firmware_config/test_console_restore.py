"""A new card: the installer with the real program, and then a restore from the console."""

import shlex
import sys
from contextlib import closing

import pytest
from browsing import Console, Screen, chromium, launch_web
from playwright.sync_api import expect
from rig import Rig, free_port, wait_for

from edge.admin.actors import full_admin
from edge.admin.backup import saving
from edge.admin.people import accounts

PASSPHRASE = "a long passphrase"
OLD_CONFIG = '[door]\npolicy = "cmqe"\nsecurity = "strict"\n[clock]\nzone = "Asia/Kathmandu"'


@pytest.mark.slow
def test_a_new_card_lets_the_old_doors_people_in(
    pi, store, state, root, scenes, fakes, tmp_path, monkeypatch, foveagate
):
    pin = accounts.new_pin(
        store, full_admin("a test"), accounts.find(store, "ann").person.token
    ).pin
    saved = tmp_path / "old.backup"
    saved.write_bytes(
        b"".join(saving.download(state, full_admin("a test"), OLD_CONFIG, PASSPHRASE))
    )
    program = f"PYTHONPATH={shlex.quote(str(root))} exec {shlex.quote(sys.executable)} -m edge"
    pi.put("fake/foveagate", f'#!/bin/sh\n{program} "$@"\n')
    pi.do("install", "--screen", "--no-networks")
    pi.reboot()
    assert {"foveagate", "foveagate-web"} <= set(pi.active)

    # As the units would start them, on a port that is free here.
    port, new_state = free_port(), pi / "var/lib/foveagate"
    with (
        closing(Rig(tmp_path, new_state, scenes, fakes, monkeypatch)) as rig,
        chromium() as browser,
    ):
        config = pi.text("etc/foveagate/foveagate.toml")
        rig.config.write_text(config.replace("port = 8080", f"port = {port}"))
        launch_web(rig)
        rig.run()
        wait_for(lambda: f"The screen is at http://127.0.0.1:{port}" in rig.log())
        console = Console(browser, f"http://127.0.0.1:{port}")
        console.open()
        console.set_up(foveagate("--state", new_state, "admin", "--code").out.split(":")[0])
        console.follow("More", "Backup")
        console.upload_backup(saved, PASSPHRASE)
        for difference in "Asia/Kathmandu", "even in a photograph", "The backup: Strict":
            expect(console.find("#differences")).to_contain_text(difference)
        console.sees("anybody who has lost access since then")
        expect(console.find("#changes li")).to_have_text(
            [f"{name} will be added." for name in ("ann", "bob", "cy")]
        )
        for topic in console.find("[name=topic]").all():
            topic.uncheck()
        console.press("Restore")
        expect(console.find(".notice.earlier")).to_contain_text("keeps its own settings")

        screen = Screen(browser, f"http://127.0.0.1:{port}")
        rig.show("ann")
        screen.sees("Enter your PIN")
        screen.tap(pin)
        rig.logged("face_and_pin", "ann")
        assert (len(rig.kernel.pulses), console.complaints + screen.complaints) == (1, [])
