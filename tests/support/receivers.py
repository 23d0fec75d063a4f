"""A webhook's receiver on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook


class Receiver:
    def __init__(self, port=0, tls=None):
        self.status, self.accepted, self.tries = 204, [], 0
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(length := int(self.headers["Content-Length"]))
                if len(body) < length:
                    return
                receiver.tries += 1
                if (status := receiver.status) < 300:
                    receiver.accepted.append((body, dict(self.headers)))
                self.send_response(status)
                self.send_header("Location", "/moved")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.handle_error = lambda *_: None  # a sender may be killed in mid-sentence
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/door"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def messages(self, secret):
        """Checks each signature, and gives each message once, as a real receiver would."""
        webhook = Webhook(secret)
        checked = {h["webhook-id"]: webhook.verify(body, h) for body, h in self.accepted.copy()}
        return list(checked.values())

    def close(self):
        self._server.shutdown()
        self._server.server_close()
