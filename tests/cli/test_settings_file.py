import pytest

from broker.base.errors import InvalidRequest
from broker.cli import settings_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        '{\n\t"city": "Zürich", "size": 1e3, "tls": true, "since": "2030-01-31", "max": NaN\n}',
        "city: Zürich\nsize: 1000\ntls: true\nsince: 2030-01-31\nmax: .nan\n",
    ],
)
def test_json_and_yaml_keep_their_types_in_each_encoding(text, encoding):
    settings = settings_file.parse("file", text.encode(encoding))
    assert settings == {"city": "Zürich", "size": 1000, "tls": True, "since": "2030-01-31", "max": "NaN"}


def test_a_merged_key_may_be_overridden():
    assert settings_file.parse("file", b"a: &a {size: 1}\nb: {<<: *a, size: 2}")["b"] == {"size": 2}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "must hold one object"),
        (b"[1]", "must hold one object"),
        (b"a: 1\n---\nb: 2", "expected a single document"),
        (b"a: [1", "line 1, column 4"),
        (b"a: \xff", "not valid JSON or YAML"),
        (b'{"a": 1, "a": 2}', "'a' is given twice"),
        (b"a: 1\na: 2", "'a' is given twice"),
        (b"2030-01-31: a", "Put it in quotes"),
        (b"a: &a [*a]", "Circular reference"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(b"a: &a " + b"x" * 50_000 + b"\nb: [" + b"*a," * 200 + b"]", "too large", id="aliases"),
    ],
)
def test_a_bad_file_is_refused_by_name_in_one_line(data, cause):
    with pytest.raises(InvalidRequest, match=rf"^file: .*{cause}.*\Z"):
        settings_file.parse("file", data)
