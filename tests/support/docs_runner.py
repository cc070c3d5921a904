"""Extracts the manual's shell blocks, and runs them as a reader would.

A section is named as a link names it: `docs/getting-started/cli.md#buy-capacity`. A `sh` block is run whole.
In a `console` block the lines after `$ ` are run, and every other line is expected output: its words must
appear in order on one printed line. `…` matches any text.

`tests/docs/test_manual.py` fails for a block whose section no test names, unless the line before the block is
`<!-- not run: REASON -->`.
"""

import asyncio
import collections
import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support.brokers import environment
from tests.support.waiting import free_port

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]

_PARTS = re.compile(
    r"^\#+\ (?P<heading>[^\n]+)"
    r"|^(?:<!--\ not\ run:\ (?P<skip_reason>[^\n]+)\ -->\n)?\ *```(?P<language>\w*)\n(?P<text>.*?)^\ *```$",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
_PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)


class Block(NamedTuple):
    section: str
    language: str
    text: str
    skip_reason: str | None

    @property
    def is_to_run(self):
        return self.language in ("sh", "bash", "shell", "console") and not self.skip_reason

    @property
    def commands(self):
        return "".join(_PROMPT.findall(self.text)) if self.language == "console" else self.text

    @property
    def expected_output(self):
        return _PROMPT.sub("", self.text).splitlines() if self.language == "console" else []


def sections(page):
    """Return the blocks under each heading of the page, up to the next heading of any level."""
    found, section = {}, None
    for part in _PARTS.finditer(page.read_text()):
        if part["heading"]:
            anchor = re.sub(r"[^\w -]", "", part["heading"].lower()).replace(" ", "-")
            section = f"{page.relative_to(ROOT)}#{anchor}"
            found.setdefault(section, [])
        else:
            found[section].append(Block(section, part["language"], part["text"], part["skip_reason"]))
    return found


def blocks(section):
    return sections(ROOT / section.partition("#")[0])[section]


def example(section, language):
    """Return the text of the section's first block in that language."""
    return next(block.text for block in blocks(section) if block.language == language)


class DocsRunner:
    """Runs bash in a new home folder, which links to the checkout's examples and manifests.

    A failed command, or an HTTP error in curl, fails the test. Each port from 8000 to 8099 is replaced with
    a free one, such as `ports[8080]`. Background processes run until `close`.
    """

    def __init__(self, folder):
        self.folder = folder
        self.ports = collections.defaultdict(free_port)
        self._shells = []
        folder.mkdir()
        for name in ("examples", "deploy", "crds"):
            (folder / name).symlink_to(ROOT / name)
        (folder / ".curlrc").write_text("fail-with-body\n")
        self.variables = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "KUBECONFIG": str(folder / "no-cluster"),
            **dict.fromkeys(("HOME", "CURL_HOME", "XDG_DATA_HOME", "TMPDIR"), str(folder)),
        }

    def use(self, kubectl):
        """Put this kubectl and its kubeconfig into the environment."""
        self.variables["PATH"] = f"{kubectl.program.parent}:{self.variables['PATH']}"
        self.variables["KUBECONFIG"] = str(kubectl.kubeconfig)

    async def follow(self, *names, replace=None, **settings):
        """Run these sections' blocks in one shell, with the given BROKER_ settings, and return their output.

        `replace` maps text that cannot work in a test, such as a host name, to text that does.
        """
        chosen = [block for name in names for block in blocks(name) if block.is_to_run]
        assert {block.section for block in chosen} == set(names), "a section has nothing to run"
        script = self._on_free_ports("".join(block.commands for block in chosen))
        for old, new in (replace or {}).items():
            assert self._on_free_ports(old) in script, f"{old!r} is not in {names}"
            script = script.replace(self._on_free_ports(old), str(new))
        output = await self.run(script, **settings)
        for line in (line for block in chosen for line in block.expected_output):
            pieces = self._on_free_ports(line).replace("…", " ").split()  # piped tables have more columns
            assert re.search(".*".join(map(re.escape, pieces)), output), f"{line!r} is not in:\n{output}"
        return output

    async def run(self, script, **settings):
        log = self.folder / f".output-{len(self._shells)}"
        with log.open("a") as output:  # not a pipe, which a server in the background would keep open
            shell = subprocess.Popen(
                ["bash", "-euo", "pipefail", "-c", script],
                cwd=self.folder,
                env=environment(**settings) | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._shells.append(shell)
        code = await asyncio.to_thread(shell.wait, 200)
        assert code == 0, f"{script}\nexited with {code}:\n{log.read_text()}"
        return log.read_text()

    def close(self):
        for shell in self._shells:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()

    def _on_free_ports(self, text):
        text = re.sub(r"\bbroker serve\b(?!.*--port)", "broker serve --port 8080", text)
        return re.sub(r"(?:(?<=\w:)|(?<=port[ =]))80\d\d\b", lambda port: str(self.ports[int(port[0])]), text)
