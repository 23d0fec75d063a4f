"""`foveagate web`."""

import os
import signal
from argparse import Namespace
from contextlib import ExitStack, suppress

from edge.cli.context import config_of, config_path, state_of, store_of
from edge.errors import DamagedStoreError
from edge.hardware.sockets import asker
from edge.terminal import note


def web(arguments: Namespace) -> int:
    from edge.web.server import serving
    from edge.web.site import Site

    config = config_of(arguments)
    os.nice(19)  # the door comes first
    folder = state_of(arguments)
    with suppress(DamagedStoreError), store_of(arguments, create=True):
        pass  # the console shows a lost store, and restores it
    lines = asker(folder, "screen"), asker(folder, "admin")
    site = Site(config, config_path(arguments), folder, *lines)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        port = stack.enter_context(serving(site, config.web.port, local=True))
        note(f"The screen is at http://127.0.0.1:{port}/ and the console at /admin.")
        if config.web.lan:
            port = stack.enter_context(serving(site, config.web.lan_port, local=False))
            note(f"The console is on the network too: https, port {port}.")
        signal.pause()
    return 0
