"""The command with which the installer ends: the way into the console of a new door."""

import io
import socket
from contextlib import suppress

from edge.cli import env
from edge.cli.options import flag, foveagate
from edge.errors import DamagedStoreError
from edge.terminal import say

_SIOCGIFADDR = 0x8915
_LIGHT_ON_DARK, _PLAIN = "\x1b[97;40m", "\x1b[0m"  # or a light terminal would show it inverted


@foveagate.command()
@flag("--quiet", help="Say nothing if the door has an admin.")
def welcome(quiet: bool) -> None:
    """Show the console's address and fingerprint, and a code for its first admin."""
    from edge.admin.system import logins
    from edge.web.certificate import certificate_in, fingerprint

    web, code = env.config("web").web, None
    with suppress(DamagedStoreError), env.store(create=True) as store:
        code = logins.first_code(store, env.actor())
    if quiet and not code:
        return
    path = "/admin/setup" if code else "/admin"
    if web.lan:
        hosts = [*_addresses(), f"{socket.gethostname()}.local"]
        pages = [f"https://{host}:{web.lan_port}{path}" for host in hosts]
    else:
        pages = [f"http://127.0.0.1:{web.port}{path}"]
    say(f"\nOpen the console at {pages[0]}")
    for page in pages[1:]:
        say(f"                 or {page}")
    if web.lan:
        with env.handed_back() as folder:
            shown = fingerprint(certificate_in(folder))
        say("The browser warns of a certificate that it does not know. Its SHA-256 must be")
        say(f"  {shown}")
    if code:
        say(f"The one-time code is {code}. Whoever enters it becomes the first admin.")
        say("It works until then, also after a reboot.")
    if code and web.lan:
        say("A phone on the same network can scan this instead:")
        print(_qr_code(f"{pages[0]}#code={code}"))


def _qr_code(text: str) -> str:
    import segno

    drawn = io.StringIO()
    segno.make_qr(text).terminal(drawn, compact=True)
    return "\n".join(_LIGHT_ON_DARK + line + _PLAIN for line in drawn.getvalue().splitlines())


def _addresses() -> list[str]:
    """Gives the IPv4 address of each of this computer's networks."""
    import fcntl

    found = []
    for _, name in socket.if_nameindex():
        with suppress(OSError), socket.socket() as probe:
            answer = fcntl.ioctl(probe, _SIOCGIFADDR, name.encode().ljust(40, b"\0"))
            found.append(socket.inet_ntoa(answer[20:24]))
    return [address for address in found if not address.startswith("127.")]
