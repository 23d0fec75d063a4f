"""A computer under QEMU's software emulation, with no way to the internet."""

import itertools
import json
import re
import socket
import subprocess
import time
import uuid
import xmlrpc.client
from contextlib import contextmanager

PATIENCE = 1800  # seconds of the host's time, for anything
# The guest cannot download the networks from their makers.
INSTALL = "sudo python3 -m firmware_config install --networks-from /bench/networks"
EMULATORS = {
    # Without these features, copying memory and changing tasks take less to emulate.
    "amd64": ("qemu-system-x86_64 -machine q35 -cpu max,-erms,-fsrm,-la57,-smap,-pku", "ttyS0"),
    "arm64": ("qemu-system-aarch64 -machine virt -cpu cortex-a72", "ttyAMA0"),
}


def until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.5)
    return result


@contextmanager
def cable():
    """Gives the two plugs of a private link, which loses what nobody is there to take."""
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as two:
        for plug in one, two:
            plug.bind(("127.0.0.1", 0))
        one.connect(two.getsockname())
        two.connect(one.getsockname())
        yield one, two


class Machine:
    def __init__(self, folder, number, plug, disks, disk, niceness):
        self._plug, board = plug, "plain" if disk == "plain" else "pi"
        self.address = f"192.168.77.{number}"
        self.log = folder / f"{number}.log"
        self._folder, self._number, self._disks, self._board = folder, number, disks, board
        self._disk, self._id, self._qemu = folder / f"{number}.qcow2", uuid.uuid4().hex, None
        base = "-b", disks / f"{disk}.img", "-F", "raw"
        subprocess.run(["qemu-img", "create", "-qf", "qcow2", *base, self._disk], check=True)
        self._niceness, self._stick = niceness, folder / f"{number}.stick"
        self.log.touch()

    def power_on(self):
        emulator, console = EMULATORS[self._disks.name.partition("-")[2]]
        kernel = (
            f"root=/dev/vda rw console={console} loglevel=3 net.ifnames=0 mitigations=off "
            "norandmaps cryptomgr.notests "
            "systemd.show_status=no systemd.journald.forward_to_console "
            f"systemd.machine_id={self._id} systemd.hostname=door{self._number} "
            f"board={self._board} address={self.address}"
        )
        forwards = ",".join(f"hostfwd=tcp:127.0.0.1:0-:{port}" for port in (7000, 8443))
        # With -icount, a second of the guest's work is 10^9 instructions, however busy the host is.
        options = f"""
            -accel tcg -icount shift=0 -rtc clock=vm -m 2G -nodefaults -display none -qmp stdio
            -chardev file,id=log,path={self.log},append=on -serial chardev:log
            -kernel {self._disks}/kernel -initrd {self._disks}/initrd
            -drive file={self._disk},if=virtio,cache=unsafe
            -drive file={self._folder}/film,if=virtio,format=raw,readonly=on
            -netdev user,id=phone,restrict=on,ipv6=off,{forwards}
            -device virtio-net-pci,netdev=phone,romfile=
            -netdev dgram,id=cable,local.type=fd,local.str={self._plug.fileno()}
            -device virtio-net-pci,netdev=cable,romfile=,mac=52:54:00:00:77:0{self._number}
            -device virtio-rng-pci -device qemu-xhci -device i6300esb
        """
        boots = self._boots()
        self._qemu = subprocess.Popen(
            ["nice", f"-{self._niceness}", *emulator.split(), *options.split(), "-append", kernel],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[self._plug.fileno()],
            text=True,
        )
        self._ask_qemu("qmp_capabilities")
        forwarded = re.findall(r"127.0.0.1 +(\d+) +\S+ +(\d+)", self.monitor("info usernet"))
        self.ports = {int(inside): int(outside) for outside, inside in forwarded}
        until(lambda: self._boots() > boots, "the boot")

    def cut_power(self):
        if self._qemu:
            self._qemu.kill()
            self._qemu.communicate()
            self._qemu = None

    def reboot(self):
        boots = self._boots()
        self.run("systemd-run --on-active=0.2 --timer-property=AccuracySec=1ms reboot")
        until(lambda: self._boots() > boots, "the reboot")

    def run(self, command):
        status, output = self.bench.run(command)
        text = output.decode(errors="replace").strip()
        assert status == 0, f"`{command}` ended with status {status}:\n{text}"
        return text

    @property
    def bench(self):
        socket.setdefaulttimeout(PATIENCE)
        address = f"http://127.0.0.1:{self.ports[7000]}"
        return xmlrpc.client.ServerProxy(address, allow_none=True, use_builtin_types=True)

    def monitor(self, command):
        return self._ask_qemu("human-monitor-command", {"command-line": command})

    def install(self):
        """Runs the README's command in the disk's copy of the project, and gives what it prints."""
        return self.run(f"cd /root/foveagate && {INSTALL}")

    def unit(self, name, what="ActiveState"):
        return self.run(f"systemctl show --value --property {what} {name}")

    def await_door(self):
        until(lambda: self.unit("foveagate") == "active", "the door to start")

    def await_picture(self):
        until(self.bench.has_picture, "the camera's picture")

    @contextmanager
    def keeping_pace(self):
        """An idle guest's clock runs with the host's, and so would time out on a busy guest."""
        self.run("systemd-run --unit pace --property CPUWeight=idle sh -c 'while :; do :; done'")
        yield
        self.run("systemctl stop pace")

    def plug_in_stick(self):
        make = "mkfs.vfat", "-F32", "--mbr=n", "-n", "HOLIDAY", "-C", self._stick, "65536"
        subprocess.run(make, check=True, stdout=subprocess.DEVNULL)
        self.monitor(f"drive_add 0 id=stick,if=none,format=raw,file={self._stick}")
        self.monitor("device_add usb-storage,drive=stick,removable=on")

    def files_on_stick(self):
        """Lists what another computer would find there if it were pulled out now."""
        return subprocess.check_output(["mdir", "-b", "-i", self._stick], text=True)

    def await_port(self, port):
        until(lambda: self.run(f"ss -Hltn sport {port}"), f"port {port}")

    def await_pulses(self, count):
        """Waits until the relay is off after so many, and requires that there were no more."""
        until(lambda: len(found := self.pulses()) >= count and found[-1], f"pulse {count} to end")
        assert len(self.pulses()) == count
        return self.pulses()

    def pulses(self):
        """Gives the seconds of each so far, or None for one that was not seen to end."""
        edges = re.findall(r"GPIO 17 is (\d) at (\d+) ns", self.journal())
        return [
            (int(end) - int(start)) / 1e9 if after == "0" else None
            for (level, start), (after, end) in itertools.pairwise([*edges, (None, None)])
            if level == "1"
        ]

    def journal(self):
        return self.log.read_text(errors="replace")

    def _boots(self):
        assert not self._qemu or self._qemu.poll() is None, "QEMU has ended"
        return self.journal().count("The bench is ready.")

    def _ask_qemu(self, command, arguments=None):
        request = json.dumps({"execute": command, "arguments": arguments or {}})
        print(request, file=self._qemu.stdin, flush=True)
        for answer in map(json.loads, self._qemu.stdout):
            assert "error" not in answer, answer
            if "return" in answer:
                return answer["return"]
        raise AssertionError("QEMU has ended")
