"""A door of a site, whose commands run as real processes round fake hardware."""

import os
from unittest import mock

from browsing import launch_web
from rig import Rig

from edge.cli.main import main
from edge.store.store import Store


class Door(Rig):
    def __init__(self, folder, scenes, fakes, monkeypatch, capsys, mqtt, **door):
        folder.mkdir()
        super().__init__(folder, folder / "state", scenes, fakes, monkeypatch)
        self._environment, self._capsys = dict(os.environ), capsys
        self.configure(f'[mqtt]\nname = "{folder.name}"\n{mqtt}', **door)
        self.store, self.running = Store(self.state), {}

    def restart(self, command):
        if old := self.running.get(command):
            assert old.poll() is None, self.log()
            old.kill()
            old.wait()
        with mock.patch.dict(os.environ, self._environment):
            self.running[command] = launch_web(self) if command == "web" else self.launch(command)

    def command(self, *arguments):
        self._capsys.readouterr()
        line = ["--state", self.state, "--config", self.config, *arguments]
        status, (out, err) = main(list(map(str, line))), self._capsys.readouterr()
        assert status == 0, err
        return out

    def close(self):
        super().close()
        self.store.close()
