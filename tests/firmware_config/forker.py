"""Runs the installer's processes as forks of this one, so that the model is imported once."""

import importlib
import json
import os
import runpy
import socket
import sys
import time
import traceback

sys.path[0] = sys.argv[1]
for name in "admin.system.privileged", "config.editing", "hardware.clock", "hardware.sticks":
    importlib.import_module(f"edge.{name}")


def start(module, words, folder):
    for name in [name for name in sys.modules if name.startswith("firmware_config")]:
        del sys.modules[name]
    sys.path[0], sys.argv[1:] = folder, words
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as end:
        return end.code or 0
    except BaseException:
        traceback.print_exc()
        return 70
    return 0


def execve(python, words, environment):
    assert os.access(python, os.X_OK)
    replacement[:] = words[2], words[3:], environment["PYTHONPATH"]
    raise SystemExit


def cut_off(event, _):
    """Ends the installer as a power cut would, with no cleaning up, before its nth change."""
    global cut_at
    if event in ("os.rename", "shutil.rmtree", "subprocess.Popen") and not (cut_at := cut_at - 1):
        os._exit(9)


for line in sys.stdin:
    module, words, folder, root, cut_at, address = json.loads(line)
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, name in (1, "out"), (2, "err"):
        os.dup2(os.open(f"{root}/fake/{name}", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    if address:  # as systemd hands a connection over
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            os.dup2(connection.fileno(), 0)
    os.chdir(folder)
    if module.endswith("responder"):
        os.environ["FOVEAGATE_ROOT"] = root
    replacement, os.execve, time.sleep = [], execve, lambda _: None
    if cut_at:
        sys.addaudithook(cut_off)
    status = start(module, words, folder)
    if replacement:
        status = start(*replacement)
    sys.stdout.flush()
    os._exit(status)
