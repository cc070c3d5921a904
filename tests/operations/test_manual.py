"""The alert rules and the manual's tables agree with the metrics that are served."""

import re

import pytest

from tests.operations import manual

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture
async def served(broker, http):
    return await manual.scrape_every_metric(broker, http)


async def test_the_alerts_use_only_metrics_and_labels_that_are_served(served):
    for rule in manual.RULES:
        names = set(re.findall(r"broker_\w+", rule["expr"]))
        assert names <= {sample.name for sample in served.samples}, rule["alert"]
        labels = {label for sample in served.samples if sample.name in names for label in sample.labels}
        for grouping in re.findall(r"by \((.*?)\)", rule["expr"]):
            assert set(grouping.split(", ")) <= labels | {"namespace"}, rule["alert"]
        for label, values in re.findall(r'(\w+)=~?"(.*?)"', rule["expr"]):
            for value in values.split("|"):
                assert all(served(name, **{label: value}) is not None for name in names), rule["alert"]


def test_each_alert_has_a_remedy():
    assert list(manual.REMEDIES) == [rule["alert"] for rule in manual.RULES]


async def test_the_tables_of_metrics_and_alerts_are_current(served):
    page = manual.PAGE.read_text()
    assert page == manual.with_generated_tables(page, served), "Run: python -m tests.operations.manual"
