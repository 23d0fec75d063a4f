"""The socket option that keeps a command from arriving after it has been given up on."""

import socket
import struct

# After an ordinary close, the kernel goes on sending for minutes whatever was not acknowledged.
DISCARD_ON_CLOSE = socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
