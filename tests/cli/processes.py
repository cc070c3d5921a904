"""Runs the command as a subprocess, on a pseudo-terminal or on pipes."""

import asyncio
import contextlib
import os
import pty
import re
import subprocess
import sys
import termios

from tests.support.brokers import environment
from tests.support.waiting import eventually

STYLE = re.compile(r"\x1b\[[0-9;]*m")


class Terminal:
    def __init__(self, process, device):
        self.process, self._device, self._bytes = process, device, b""

    @property
    def raw(self):
        with contextlib.suppress(OSError):  # There is nothing more to read yet, or the terminal is closed.
            while chunk := os.read(self._device, 65536):
                self._bytes += chunk
        return self._bytes.decode(errors="replace").replace("\r\n", "\n")

    @property
    def text(self):
        return STYLE.sub("", self.raw)

    def shows(self, text):
        def check():
            assert text in self.text
            return True

        return eventually(check, seconds=90)

    def type(self, keys):
        os.write(self._device, keys.encode())

    async def exit_code(self):
        await eventually(lambda: self.raw is not None and self.process.poll() is not None, seconds=90)
        return self.process.returncode


@contextlib.asynccontextmanager
async def on_terminal(caller, *arguments, columns=100):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, columns))
    os.set_blocking(ours, False)
    env = environment(url=caller.url, token=caller.token) | {"TERM": "xterm"}
    env = {name: value for name, value in env.items() if name not in ("NO_COLOR", "COLUMNS", "LINES")}
    command = [sys.executable, "-m", "broker", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            process.kill()
            await asyncio.to_thread(process.wait)
            os.close(ours)


def modules_loaded_by(*arguments, **settings):
    script = (
        "import sys; from broker import cli; assert cli.run(sys.argv[1:]) == 0; "
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments],
        env=environment(**settings),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return set(done.stderr.splitlines()[-1].split())
