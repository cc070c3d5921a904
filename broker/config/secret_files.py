"""Reads and writes the files that hold secrets. They are private, and a write is atomic and durable."""

import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from broker.base.errors import SetupError


def generate() -> str:
    return secrets.token_urlsafe(32)


def read(path: Path) -> str | None:
    """Return the file's secret, or None if there is no file. A file that others can read is made private."""
    try:
        text, mode = path.read_text().strip(), stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:
        return None
    except (OSError, UnicodeError) as error:
        raise SetupError(f"Cannot read {path}: {getattr(error, 'strerror', 'it is not text')}.") from None
    if mode & 0o077:
        with suppress(OSError):  # a mounted Secret is read-only, and its volume sets its mode
            path.chmod(mode & 0o600)
    return text


def create_once(path: Path, secret: str) -> None:
    """Create the file with a hard link, so that only one of several processes can create it."""
    with _draft(path, secret) as draft, suppress(FileExistsError):
        os.link(draft, path)
    _sync_folder(path)


def rename(source: Path, target: Path) -> None:
    source.replace(target)
    _sync_folder(target)


@contextmanager
def _draft(path: Path, secret: str) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:  # created with mode 0600
        draft.write(secret + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        yield draft.name


def _sync_folder(path: Path) -> None:
    descriptor = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
