"""Stands in for the root unit, behind its real socket. The test decides each change's outcome."""

import json
import socketserver
import threading
from pathlib import Path

from edge.admin.system.privileged import _UNIT, OUTCOME, SOCKET, Outcome, Reply, State
from edge.config.keys import KEYS
from edge.files import replacing


class RootHelper:
    def __init__(self, root, text):
        self.config, self.requests = root / "etc/foveagate/foveagate.toml", []
        self.state, self.refusal, self._root = State.APPLIED, None, root
        for path in self.config, root / SOCKET[1:], root / OUTCOME[1:], root / _UNIT[1:]:
            path.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_text(text)
        (root / _UNIT[1:]).touch()
        helper = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                reply = helper._answer(json.loads(self.rfile.readline()))
                self.wfile.write(reply.model_dump_json().encode() + b"\n")

        self._server = socketserver.UnixStreamServer(str(root / SOCKET[1:]), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def end(self, state, reason=""):
        with replacing(self._root / OUTCOME[1:]) as file:
            file.write(Outcome(state=state, reason=reason).model_dump_json().encode())

    def verbs(self):
        return [request["verb"] for request in self.requests]

    def _answer(self, request):
        if self.refusal:
            return Reply(error=self.refusal)
        self.requests.append(request)
        if request["verb"] == "clock":
            (self._root / "run/foveagate-clock-set").touch()
        elif request["verb"] == "apply" and self.state is State.TAKEN_BACK:
            self.end(self.state, "the camera is not there")
        elif request["verb"] == "apply":
            for name, secret in request["secrets"].items():
                Path(self.config.with_name(KEYS[name].about.file)).write_text(secret)
            self.config.write_text(request["text"])
            self.end(self.state)
        return Reply()
