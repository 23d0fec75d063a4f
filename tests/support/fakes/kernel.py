"""The kernel's LED with the transient trigger, and the relay on its pin."""

import os
import select
import threading
import time

# A real relay takes a few milliseconds to drop. This one allows for a busy test machine.
RELEASE_SECONDS = 0.1


class Kernel(threading.Thread):
    """As in ledtrig-transient.c, a 1 during a pulse does nothing, and a 0 ends the pulse."""

    def __init__(self, root):
        super().__init__(daemon=True)
        self.led = root / "sys/class/leds/foveagate-door"
        self.led.mkdir(parents=True)
        os.mkfifo(self.led / "activate")
        self._writes = os.open(self.led / "activate", os.O_RDWR)
        self.timers = []  # of the pin: each start, and its end if it has ended
        self.halted = False
        self.arm(5)
        self.start()

    def arm(self, seconds):
        (self.led / "trigger").write_text("none timer oneshot [transient]\n")
        (self.led / "state").write_text("1\n")
        (self.led / "duration").write_text(f"{round(seconds * 1000)}\n")

    @property
    def pulses(self):
        """Of the relay, which stays on through a renewal."""
        pulses = []
        for start, end in self.timers.copy():
            if pulses and start - pulses[-1][1] < RELEASE_SECONDS:
                pulses[-1][1] = end
            else:
                pulses.append([start, end])
        return pulses

    @property
    def on(self):
        return any(not end or time.monotonic() - end < RELEASE_SECONDS for _, end in self.timers)

    def run(self):
        due = None
        while not self.halted:
            ready = select.select([self._writes], [], [], 0.01)[0]
            now = time.monotonic()
            for value in os.read(self._writes, 64).decode() if ready else "-":
                if due and (value == "0" or now >= due):
                    self.timers[-1][1], due = min(now, due), None
                if value == "1" and not due:
                    due = now + int((self.led / "duration").read_text()) / 1000
                    self.timers.append([now, None])
        os.close(self._writes)
