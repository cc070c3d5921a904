"""The options that give a service's settings to `reserve` and `solve`."""

from dataclasses import dataclass
from typing import Annotated

from broker.cli import options
from broker.cli.options import option
from broker.cli.output.tables import Document


@dataclass
class ServiceOptions:
    config: Annotated[
        str | None, option("FILE", "The service's settings, as JSON or YAML. - reads stdin.", "--config")
    ] = None
    setting: Annotated[
        list[str] | None, option("KEY=VALUE", "One setting of the service, as a string.", "--set")
    ] = None

    def body(self) -> Document:
        settings = {}
        if self.config:
            from broker.cli import settings_file

            settings = settings_file.parse(*options.read_file(self.config))
        return settings | options.parse_pairs("--set", self.setting)
