"""What comes from apt."""

import os

from firmware_config.system import SetupError, System

# pip's picamera2 and lgpio do not match the system's libraries.
DOOR = ["python3-evdev", "python3-lgpio", "python3-numpy", "python3-picamera2", "python3-venv"]
SCREEN = ["cage", "chromium", "libgl1-mesa-dri", "seatd", "wlr-randr"]
SCREEN += ["xwayland"]  # Bookworm's cage only recommends it, but does not start without it
FONTS = ["fonts-dejavu-core", "fonts-noto-cjk", "fonts-noto-core"]  # for names in any script
BROKER = "mosquitto"


def install(system: System, screen: bool, broker: bool) -> None:
    """With nothing missing but fonts, it needs no internet."""
    wanted = DOOR + (SCREEN + FONTS) * screen + [BROKER] * broker
    listing = system.ask("dpkg-query", "-W", "-f", "${Package} ${db:Status-Status}\n", *wanted)
    missing = [name for name in wanted if f"{name} installed" not in listing.splitlines()]
    if not missing:
        return
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    try:
        system.run("dpkg", "--configure", "--pending")  # what an earlier run was cut off in
        system.run("apt-get", "update")
        system.run("apt-get", "install", "--yes", "--no-install-recommends", *missing)
    except SetupError as error:
        if set(missing) - set(FONTS):
            raise SetupError(
                f"{error}. The Pi needs the internet once, for these packages"
            ) from None
        print(
            "WARNING: the fonts were not installed, so the screen may show boxes for names in some "
            "scripts. Run `sudo foveagate-setup install` when the Pi has the internet."
        )
    if BROKER in missing:  # apt has started a broker with Debian's own settings
        system.run("systemctl", "disable", "--now", "mosquitto.service")
