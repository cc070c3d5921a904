import pytest
import typer

from broker.cli import durations


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("0", 0), ("5m", 300), ("1h30m", 5400), ("2w", 1209600)]
)
def test_a_duration_is_parsed(text, seconds):
    assert durations.parse(text) == seconds


@pytest.mark.parametrize("text", ["", "m", "1.5h", "-5m", "5 m", "1h30", "²", "5ms"])
def test_an_invalid_duration_is_refused(text):
    with pytest.raises(typer.BadParameter):
        durations.parse(text)
