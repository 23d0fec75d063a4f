import shutil
import subprocess

import pytest

CONFIG, HOSTS = "etc/foveagate/foveagate.toml", "etc/foveagate/hosts"
UNIT = "etc/systemd/system/foveagate.service"
DROP_IN = f"{UNIT}.d/network.conf"
BROKER = '[keypad]\nusb = true\n[mqtt]\nhost = "Home.local"\n'


def test_the_door_reaches_only_its_own_devices_and_only_while_it_has_them(door, tmp_path):
    door.put("fake/hosts", "192.0.2.9 STREAM home.local\n192.0.2.9 DGRAM home.local\n")
    assert not (door / DROP_IN).exists()

    door.put(CONFIG, f'[lock]\nkind = "shelly"\nhost = "192.0.2.30:8080"\n{BROKER}')
    assert "WARNING" not in door.do("install")
    assert "\nIPAddressAllow=192.0.2.30\n" in door.text(DROP_IN)
    assert "gpio-led" not in door.text("boot/firmware/config.txt")

    camera = '[camera]\nkind = "rtsp"\nurl = "rtsp://admin@[2001:db8::7]:554/main"\n'
    door.put(CONFIG, f'{camera}[lock]\nkind = "mqtt"\ntopic = "door"\n{BROKER}')
    door.do("install")
    assert "\nIPAddressAllow=192.0.2.9 2001:db8::7\n" in door.text(DROP_IN)
    assert "\n192.0.2.9 home.local\n" in door.text(HOSTS)
    door.put("fake/hosts", "")
    assert door.do("install").startswith("Nothing to change")  # while the broker is switched off
    if shutil.which("systemd-analyze"):
        line = ["systemd-analyze", "security", "--offline=true", "--threshold=25", door / UNIT]
        verdict = subprocess.run(line, capture_output=True, text=True, check=True)
        assert "IP address allow list with non-localhost entries" in verdict.stdout
        assert "network.conf" not in verdict.stderr

    door.put(CONFIG, BROKER)
    door.do("install")
    assert not any((door / path).exists() for path in (DROP_IN, HOSTS))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[lock]\nkind = "shelly"\nhost = "relay.invalid"', "lock.host is not known"),
        ('[lock]\nkind = "mqtt"\ntopic = "door"', "needs a broker"),
    ],
)
def test_a_device_without_an_address_is_refused_before_any_change(door, text, cause):
    door.put(CONFIG, f"keypad.usb = true\n{text}")
    before = door.files()
    assert cause in door.refusal("install")
    assert door.files() == before
