"""Serves the pages: plainly on loopback, and over TLS to a network if that is asked for."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server

from edge.errors import FoveagateError
from edge.web.app import create_app
from edge.web.callers import guard_screen
from edge.web.certificate import certificate_in, fingerprint
from edge.web.handover import hand_over, take_over
from edge.web.site import Site

THREADS = 8
log = logging.getLogger(__name__)


class _Server(Server):
    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """Below a warning, it tells of callers who left, as each phone does that doubts the
        certificate.
        """
        log.log(level if level >= logging.WARNING else logging.DEBUG, msg, exc_info=traceback)


@contextmanager
def serving(site: Site, port: int, *, local: bool) -> Iterator[int]:
    """Gives the port, which the system chooses if it is 0."""
    address = "127.0.0.1" if local else "0.0.0.0"
    app = create_app(site, local=local)
    server = _Server((address, port), app, THREADS, "Foveagate", THREADS)
    server.max_request_header_size, server.shutdown_timeout = 32 << 10, 1
    server.request_queue_size = 64
    if local:
        guard_screen(server, app)
    else:
        path = certificate_in(site.folder)
        server.ssl_adapter = BuiltinSSLAdapter(str(path), str(path))
        log.info("the certificate's SHA-256 is %s", fingerprint(path))
    try:
        server.prepare()
    except OSError:
        raise FoveagateError(f"port {port} is in use or not permitted; choose another") from None
    take_over(app, site)  # not before, since a port that fails is taken back with a further start
    threading.Thread(target=server.serve, name="web", daemon=True).start()
    try:
        yield int(server.bind_addr[1])
    finally:
        server.stop()
        hand_over(app, site)
