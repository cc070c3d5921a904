"""A service's settings as options, for `reserve` and `solve`."""

import json
from dataclasses import dataclass
from typing import Annotated

from broker.base.errors import InvalidRequest
from broker.cli import options
from broker.cli.options import option
from broker.cli.output.tables import Document


@dataclass
class ServiceOptions:
    config: Annotated[
        str | None, option("FILE", "A service's settings, as JSON or YAML. - is stdin.", "--config")
    ] = None
    setting: Annotated[
        list[str] | None, option("KEY=VALUE", "One setting of a service, as text.", "--set")
    ] = None

    def body(self) -> Document:
        return (_read(self.config) if self.config else {}) | options.parse_pairs("--set", self.setting)


def _read(file: str) -> Document:
    import yaml

    from broker.base import documents

    name, data = options.read_file(file)
    try:
        found = documents.read_all(data)
    except InvalidRequest as fault:
        raise InvalidRequest(f"{name}: {fault.detail}") from None
    if len(found) != 1 or not isinstance(found[0], dict):
        raise InvalidRequest(f"{name}: must hold one object, of the service's settings")
    # That reading keeps YAML's numbers and switches as text, and a service's schema may want them as such.
    source = documents.decode(data)
    try:
        typed = found[0] if source.lstrip().startswith("{") else yaml.safe_load(source)
        return dict(json.loads(json.dumps(typed, default=str), parse_constant=str))
    except (yaml.YAMLError, ValueError, TypeError):
        raise InvalidRequest(f"{name}: has a value that JSON cannot hold. Put it in quotes") from None
