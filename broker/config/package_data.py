"""Finds the folders that sit at the top of a checkout and inside the package in a wheel."""

from pathlib import Path


def folder(name: str) -> Path:
    package = Path(__file__).parent.parent
    packaged = package / "shipped_files" / name
    return packaged if packaged.is_dir() else package.parent / name
