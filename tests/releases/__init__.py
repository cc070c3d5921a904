"""What each release published and wrote, in a folder named for its version. `make baseline` adds one."""

import hashlib
from pathlib import Path

from broker.config import shipped

FOLDER = Path(__file__).parent
RELEASES = sorted(FOLDER.glob("[0-9]*"))


def migration_checksums():
    """As sha256sum prints them."""
    scripts = sorted((shipped.folder("migrations") / "versions").glob("*.py"))
    return [f"{hashlib.sha256(script.read_bytes()).hexdigest()}  {script.name}" for script in scripts]
