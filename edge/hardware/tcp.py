"""How the door connects to the devices and servers on its network."""

import socket
import ssl
import struct
from pathlib import Path

# After an ordinary close, the kernel goes on sending for minutes whatever was not acknowledged.
DISCARD_ON_CLOSE = socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)


def tls_context(ca_file: Path | None = None, certificate: str | None = None) -> ssl.SSLContext:
    """Trusts the given authority or certificate, or else the system's authorities."""
    context = ssl.create_default_context(cafile=ca_file, cadata=certificate)
    # From Python 3.13 on, this refuses an authority that is made as Mosquitto's manual says.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
