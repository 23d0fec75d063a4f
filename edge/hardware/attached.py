"""Lists the devices that are plugged in."""

import re
from contextlib import suppress

from edge.hardware.board import system_path


def device_links(pattern: str) -> list[str]:
    """Gives the links under /dev that match. It reads udev's records, since the console's unit
    has a /dev of its own.
    """
    links = []
    for record in system_path("/run/udev/data").glob("c*"):
        with suppress(OSError):  # it has just been unplugged
            links += re.findall(r"^S:(.*)", record.read_text(errors="replace"), re.M)
    return sorted(f"/dev/{link}" for link in links if re.fullmatch(pattern, link))
