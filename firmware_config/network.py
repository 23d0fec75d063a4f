"""Lets the door's unit reach its network camera and its network lock, and nothing else."""

from __future__ import annotations

import ipaddress
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from firmware_config.system import SetupError, System

if TYPE_CHECKING:  # `uninstall` runs without the model
    from edge.config import Config

HOSTS = "/etc/foveagate/hosts"
DROP_IN = "/etc/systemd/system/foveagate.service.d/network.conf"
_NOTICE = "# The installer writes this file, from [camera] and [lock] in the configuration.\n"


def files(system: System, config: Config) -> dict[str, str]:
    """Names are looked up now and kept, so that the door needs no name server."""
    found = {host: _addresses(system, key, host) for key, host in _hosts(config).items()}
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


def _hosts(config: Config) -> dict[str, str]:
    """Gives each device's name or address, by the key that holds it."""
    values = {"camera.url": config.camera.url, "lock.host": config.lock.host}
    if config.lock.kind == "mqtt":
        values["mqtt.host"] = config.mqtt.host
    return {key: _host(value.strip()) for key, value in values.items() if value}


def _host(text: str) -> str:
    with suppress(ValueError):
        if not _is_address(text):
            return urlsplit(text if "//" in text else f"//{text}").hostname or ""
    return text


def _addresses(system: System, key: str, host: str) -> list[str]:
    """A device that is switched off now keeps the addresses that it had."""
    if _is_address(host):
        return [host]
    for database in "ahostsv4", "ahostsv6":
        if rows := system.ask("getent", "--", database, host).splitlines():
            return sorted({row.split()[0] for row in rows})
    kept = map(str.split, (system.read(HOSTS) or b"").decode().splitlines())
    if addresses := [row[0] for row in kept if row[1:] == [host]]:
        return addresses
    raise SetupError(
        f"the name in {key} is not known on this network; switch the device on, or give its IP "
        "address"
    )


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return "%" not in text  # systemd takes no interface's name here
