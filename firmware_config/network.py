"""Lets the door's unit reach its network camera and its network lock, and nothing else."""

import ipaddress
from urllib.parse import urlsplit

from firmware_config.settings import CONFIG, Settings
from firmware_config.system import SetupError, System

HOSTS = "/etc/foveagate/hosts"
DROP_IN = "/etc/systemd/system/foveagate.service.d/network.conf"
_NOTICE = "# The installer writes this file, from [camera] and [lock] in the configuration.\n"


def files(system: System, settings: Settings) -> dict[str, str]:
    """Names are looked up now and kept, so that the door needs no name server."""
    found = {host: _addresses(system, key, host) for key, host in _hosts(settings).items()}
    if not found:
        return {}
    allowed = " ".join(sorted({address for each in found.values() for address in each}))
    return {
        DROP_IN: (
            f"{_NOTICE}[Service]\nRestrictAddressFamilies=AF_INET AF_INET6\n"
            f"IPAddressAllow={allowed}\nBindReadOnlyPaths={HOSTS}:/etc/hosts\n"
        ),
        HOSTS: _NOTICE + "".join(f"{each} {host}\n" for host in found for each in found[host]),
    }


def _hosts(settings: Settings) -> dict[str, str]:
    """Each device's name or address, by the key that gives it."""
    keys = {
        "camera.url": settings["camera.kind"] == "rtsp",
        "lock.host": settings["lock.kind"] == "shelly",
        "mqtt.host": settings["lock.kind"] == "mqtt",
    }
    return {key: _host(key, settings.get(key)) for key, is_used in keys.items() if is_used}


def _host(key: str, value: object) -> str:
    text = value.strip() if isinstance(value, str) else ""
    try:
        host = (
            text if _is_address(text) else urlsplit(text if "//" in text else f"//{text}").hostname
        )
    except ValueError:
        host = None
    if not host:  # the value is not repeated, since it may hold a password
        raise SetupError(f"{CONFIG}: {key} must give the device's address")
    return host


def _addresses(system: System, key: str, host: str) -> list[str]:
    if _is_address(host):
        return [host]
    for database in "ahostsv4", "ahostsv6":
        if rows := system.ask("getent", "--", database, host).splitlines():
            return sorted({row.split()[0] for row in rows})
    raise SetupError(
        f"{CONFIG}: the name in {key} is not known on this network; switch the device on, or give "
        "its IP address"
    )


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return "%" not in text  # systemd takes no interface's name here
