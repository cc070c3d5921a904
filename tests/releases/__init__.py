"""Sample databases that each release wrote, and the checksums of its migrations.

Each release has a folder that is named after its version. `make baseline` adds one, and it is never edited
afterwards. `single_broker_sample` and `trade_sample` write and load the two samples in it.
"""

import hashlib
from pathlib import Path

from broker.config import package_data

FOLDER = Path(__file__).parent
RELEASES = sorted(FOLDER.glob("[0-9]*"), key=lambda release: tuple(map(int, release.name.split("."))))
SETTINGS = {"secret_key": "the-key-of-a-test-fixture", "feature_gates": "Bundles=true"}
"""The settings of every broker that writes or opens a sample."""


def migration_checksums():
    """Return the lines that sha256sum would print for the migrations and their helper modules."""
    versions = package_data.folder("migrations") / "versions"
    return [
        f"{hashlib.sha256(script.read_bytes()).hexdigest()}  {script.relative_to(versions)}"
        for script in sorted(versions.rglob("*.py"))
    ]
