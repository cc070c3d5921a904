import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def names(modules):
    return {module.strip("() ").removeprefix("broker.") for module in modules}


def test_the_table_of_layers_is_that_of_the_import_contracts():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    (layers,) = (c["layers"] for c in contracts if c["type"] == "layers")
    section = (
        (ROOT / "docs/internals/architecture.md").read_text().partition("## Layers")[2].partition("\n## ")[0]
    )
    rows = [names(re.findall(r"`(.+?)`", cell)) for cell in re.findall(r"(?m)^\| (`.+?) \|", section)]
    assert rows == [names(layer.split("|")) for layer in layers]
