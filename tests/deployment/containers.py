"""Runs the command of a container of the Dockerfile's image as a plain process on loopback."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.docs_runner import ROOT


def instruction(name):
    """The argument of the Dockerfile's last instruction of that name."""
    return re.findall(rf"^{name} (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[-1]


class Container:
    """`folder` acts as its root, and `substitutions` maps its ports, hosts and mounts to local ones."""

    def __init__(self, folder, arguments, variables, substitutions):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.log = folder, folder / "log"
        self._substitutions = {"0.0.0.0": "127.0.0.1"} | substitutions
        image = dict(entry.split("=") for entry in instruction("ENV").split())
        self.data = folder / image["BROKER_DATA_DIR"].lstrip("/")
        self.variables = image | variables
        self.variables |= {
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "PYTHONPATH": str(ROOT),
            "BROKER_DATA_DIR": str(self.data),
        }
        self._command = [*json.loads(instruction("ENTRYPOINT")), *map(self.here, arguments)]

    def here(self, text):
        places = "|".join(map(re.escape, self._substitutions))
        return re.sub(places, lambda place: str(self._substitutions[place[0]]), text)

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, env=self.variables, stdout=log, stderr=log
            )

    async def stop(self):
        self.process.terminate()
        try:
            await asyncio.to_thread(self.process.wait, 30)
        finally:
            self.process.kill()
