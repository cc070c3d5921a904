"""Reads /metrics as Prometheus would."""

from prometheus_client.parser import text_string_to_metric_families


class Scrape:
    def __init__(self, text):
        self.text, self.families = text, list(text_string_to_metric_families(text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def __call__(self, name, **labels):
        """Return the sum of the series that have these labels, or None if there is none."""
        values = [s.value for s in self.samples if s.name == name and labels.items() <= s.labels.items()]
        return sum(values) if values else None

    def since(self, earlier):
        """Return the increases since an earlier scrape, because brokers in one process share counters."""
        return lambda name, **labels: (self(name, **labels) or 0) - (earlier(name, **labels) or 0)


async def scrape(client, **options):
    return Scrape(await client.get("/metrics", **options))
