"""The files of a SQLite database: creates them, keeps them private, and notices when they are swapped.

SQLite goes on writing to a file that was moved, deleted or replaced, and the next start opens whatever has
the name by then. So a write is acknowledged only if the name still leads to the file that was written.
"""

import os
import sqlite3
import stat
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import ClassVar
from weakref import WeakValueDictionary, finalize

from sqlalchemy import event
from sqlalchemy.ext.asyncio import AsyncEngine

from broker.base.errors import SetupError
from broker.db.errors import outage

Inode = tuple[int, int]

REPLACED = "its file was moved, deleted or replaced while the broker was running"

_FORMAT_OFFSET, _WAL_FORMAT = 18, b"\2\2"


class SqliteFile:
    def __init__(self, engine: AsyncEngine) -> None:
        self.path = Path(engine.url.database or "").absolute()
        self.wal, self.shm = (Path(f"{self.path.resolve()}-{suffix}") for suffix in ("wal", "shm"))
        self._header: _Header | None = None
        self._inodes: dict[Path, Inode | None] = {}
        self._connections: set[object] = set()
        # A new connection would create or open another file, so it is refused too.
        event.listen(engine.sync_engine, "do_connect", lambda *_: self.require_in_place())
        event.listen(engine.sync_engine, "connect", self._on_connect)
        event.listen(engine.sync_engine, "close", self._on_close)

    def create_if_missing(self) -> None:
        """Create the file atomically and with a header, so that a file of 0 bytes always means damage."""
        try:
            has_log = self.wal.exists()  # this is read first, because another process may be creating both
            if self.path.exists():
                return
            if has_log:
                raise SetupError(
                    f"{self.path} is missing, but {self.wal.name} is still there. "
                    "Put the database back, or delete its -wal and -shm files to start a new broker."
                )
            target = self.path.resolve()
            with tempfile.TemporaryDirectory(prefix=".new-", dir=target.parent) as folder:
                draft = Path(folder) / target.name
                draft.touch(0o600)
                with closing(sqlite3.connect(draft)) as connection:
                    connection.execute("PRAGMA journal_mode=WAL")
                with suppress(FileExistsError):
                    os.link(draft, target)
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise SetupError(f"Cannot create {self.path}: {cause}. Check BROKER_DATABASE_URL.") from None

    def has_foreign_log(self) -> bool:
        """Return whether a backup was put beside the log of the file that it replaced.

        SQLite would apply that log to it. A backup is not in WAL format until it is first opened.
        """
        return self.has_log() and not _Header.of(self.path).is_in_wal_format()

    def has_log(self) -> bool:
        with suppress(FileNotFoundError):
            return self.wal.stat().st_size > 0
        return False

    def make_private(self) -> None:
        """SQLite gives the -wal and -shm files that it creates later the mode of the database."""
        for path in (self.path, self.wal, self.shm):
            try:
                if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                    path.chmod(mode & 0o600)
            except FileNotFoundError:
                continue
            except OSError as error:
                raise SetupError(
                    f"Other users can open {path}, and its mode cannot be changed: {error.strerror}. "
                    "Run the broker as the file's owner."
                ) from None

    def is_in_place(self) -> bool:
        """Return whether the names still lead to the files that this process has opened."""
        return all(_inode(path) == inode for path, inode in self._inodes.items()) and (
            self._header is None or self._header.is_in_wal_format()
        )

    def require_in_place(self) -> None:
        if not self.is_in_place():
            raise outage(OSError(REPLACED))

    def _on_connect(self, connection: sqlite3.Connection, record: object) -> None:
        if not self._connections:
            cursor = connection.cursor()
            cursor.execute("PRAGMA schema_version")  # the first read creates the -wal and -shm files
            cursor.close()
            self._inodes = {path: _inode(path) for path in (self.path, self.wal, self.shm)} | self._inodes
            self._header = self._header or _Header.of(self.path)
        self._connections.add(record)

    def _on_close(self, _: object, record: object) -> None:
        self._connections.discard(record)
        if not self._connections:  # SQLite deletes these two when its last connection closes
            self._inodes.pop(self.wal, None)
            self._inodes.pop(self.shm, None)


class _Header:
    """Notices a backup that is copied over the file, which keeps the inode. A backup is not in WAL format.

    Closing any descriptor of a file drops all of the process's locks on it, including SQLite's. So there is
    one descriptor for each file, which stays open for as long as any `SqliteFile` refers to it.
    """

    _by_inode: ClassVar[WeakValueDictionary[Inode | None, "_Header"]] = WeakValueDictionary()

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDONLY)
        finalize(self, os.close, self._descriptor)

    @classmethod
    def of(cls, path: Path) -> "_Header":
        inode = _inode(path)
        return cls._by_inode.get(inode) or cls._by_inode.setdefault(inode, cls(path))

    def is_in_wal_format(self) -> bool:
        return os.pread(self._descriptor, len(_WAL_FORMAT), _FORMAT_OFFSET) == _WAL_FORMAT


def _inode(path: Path) -> Inode | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino
