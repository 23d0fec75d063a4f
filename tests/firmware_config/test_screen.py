import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from firmware_config import screen

TURN = "--output DSI-1 --transform 270"
CAGE = """[ "$1" = -h ] && echo " {option}\t Do this" && exit
while [ "$1" != -- ]; do printf '%s ' "$1"; shift; done
shift; WAYLAND_DISPLAY=wayland-0 exec "$@"
"""
WLR_RANDR = """[ $# = 0 ] && printf 'DSI-1 "A panel"\\n  Transform: %s\\n' "$(cat "$0.now")" && exit
printf '%s ' "$@"; echo "$4" >"$0.now"
"""
# The screen is plugged in again under it, and it waits until that one has been turned too.
CHROMIUM = """now=${0%/*}/wlr-randr.now; echo "$@"
[ -s "$now" ] || exit 0
echo normal >"$now"; until grep -q 270 "$now"; do sleep 0.1; done
"""


@pytest.mark.parametrize(
    ("option", "turned", "again"),
    [("-r", "-d -r -r -r", ""), ("-s", f"-d {TURN}", f"{TURN} ")],
)
def test_either_cage_is_turned_and_chromium_waits_for_the_page(tmp_path, option, turned, again):
    statuses = [200, 503]

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(statuses.pop())
            self.end_headers()

    programs = {"cage": CAGE.format(option=option), "wlr-randr": WLR_RANDR, "chromium": CHROMIUM}
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "wlr-randr.now").touch()
    with HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        command = [sys.executable, "-I", screen.__file__, address, "270"]
        path = {"PATH": f"{tmp_path}:{os.defpath}"}
        output = subprocess.check_output(command, env=path, text=True, timeout=60)
        server.shutdown()
    assert statuses == []
    assert output.startswith(f"{turned} --kiosk ")
    assert output.endswith(f" {address}\n{again}")
