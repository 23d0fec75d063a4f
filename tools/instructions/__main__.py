"""Counts the instructions of each stage and of a visit on the processors of a Pi 4 and a Pi 5.

It needs a C compiler, Debian 12's qemu-user, and the folder that .ci/aarch64 makes.
"""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from edge.errors import UsageError
from edge.terminal import exit_status, say

_FEATURES = "fp asimd evtstrm crc32 cpuid"
PROCESSORS = {  # with the part number and the features that each shows in /proc/cpuinfo
    "cortex-a72": ("0xd08", _FEATURES),
    "cortex-a76": ("0xd0b", f"{_FEATURES} atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp"),
}


def count(arguments: Namespace) -> int:
    emulated = arguments.emulated.resolve()
    if not (emulated / "root").is_dir():
        raise UsageError(f"{emulated}: no emulated system is here; run .ci/aarch64")
    for processor in arguments.processors:
        say(f"\n{processor}, in millions of instructions")
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            plugin, root = work / "counter.so", _root_of(processor, emulated / "root", work)
            source = Path(__file__).with_name("counter.c")
            subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", plugin, source], check=True)
            qemu = [arguments.qemu, "-cpu", processor, "-L", root, "-plugin", plugin]
            python = [f"{root}/usr/bin/python3.11", "-m", "tools.instructions.stages"]
            inputs = filter(None, [arguments.faces, arguments.networks, arguments.native])
            settings = {"PYTHONPATH": str(emulated / "site"), "INSTRUCTIONS": str(work / "count")}
            settings["OPENBLAS_NUM_THREADS"] = settings["OMP_NUM_THREADS"] = "1"
            subprocess.run([*qemu, *python, *inputs], env=os.environ | settings, check=True)
    return 0


def _root_of(processor: str, system: Path, work: Path) -> Path:
    """Links to the emulated system, with this processor in its /proc/cpuinfo."""
    root, (part, features) = work / "root", PROCESSORS[processor]
    (root / "proc").mkdir(parents=True)
    for entry in system.iterdir():
        if entry.name != "proc":
            (root / entry.name).symlink_to(entry)
    cpuinfo = (system / "proc/cpuinfo").read_text()
    (root / "proc/cpuinfo").write_text(cpuinfo.replace("0xd08", part).replace(_FEATURES, features))
    return root


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.instructions", description=__doc__)
    add = parser.add_argument
    add("--faces", type=Path, required=True, metavar="DIR", help="the test sets")
    add("--networks", type=Path, required=True, metavar="DIR", help="the folder STATE/networks-*")
    add("--native", type=Path, metavar="DIR", help="the native peer's four .param files")
    add("--emulated", type=Path, default=Path(".venv-aarch64"), metavar="DIR")
    add("--qemu", default="qemu-aarch64", metavar="FILE", help="one that can load plugins")
    add("--processors", nargs="+", choices=list(PROCESSORS), default=list(PROCESSORS))
    arguments = parser.parse_args(argv)
    return exit_status(lambda: count(arguments))


if __name__ == "__main__":
    sys.exit(main())
