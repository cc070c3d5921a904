"""Starts a second broker from a copy of the first one's data folder."""

import contextlib
import shutil
import sqlite3


def copy_folder(broker):
    """Return a copy of the data folder as it is now, as a snapshot of its disk would be."""
    source = broker.settings["data_dir"]
    (folder := source.with_name(f"{source.name}-copy")).mkdir()
    shutil.copy(source / "secret-key", folder)
    with (
        contextlib.closing(sqlite3.connect(source / "broker.db")) as original,
        contextlib.closing(sqlite3.connect(folder / "broker.db")) as copy,
    ):
        original.backup(copy)
    return folder


def start_copy(brokers, broker, **settings):
    return brokers.start(beside=broker, data_dir=copy_folder(broker), **settings)
