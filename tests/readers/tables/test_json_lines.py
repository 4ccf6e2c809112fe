import json

import pytest

from tests.readers.tables.support import read
from workbench.errors import WorkbenchError
from workbench.readers import limits
from workbench.readers.tables import json_lines


def test_only_line_feeds_split_lines(tmp_path):
    result = read(tmp_path / "a", '{"text": "a\u2028b\x85c"}\n\n  \n{"text":\r"d"}')
    assert result.rows == [{"text": "a\u2028b\x85c"}, {"text": "d"}]
    assert result.lines == [1, 4]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[1]", "a list, not an object"),
        ("null", "null, not an object"),
        ('{"id": 2, "text": "cut', "cut short"),
        ('{"id": 2} {"id": 3}', "extra data at column 11"),
        ("{'id': 2}", "double quotes"),
        ('{"id": 2,}', "comma before the closing bracket"),
        ("// exported today", "a comment"),
        ('{"id": 2, "v": true, "v": false}', "'v' appears twice"),
        ('{"v":' * 300 + "1" + "}" * 300, "nested more than"),
        ('{"v":' * 5000 + "1" + "}" * 5000, "nested more than"),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_bad_line_is_a_reject(tmp_path, line, cause, number):
    lines = ['{"id": 1}', '{"id": 4}']
    lines.insert(number - 1, line)
    result = read(tmp_path / "a.jsonl", "\n".join(lines))
    assert result.rows == [{"id": 1}, {"id": 4}]
    assert list(result.faults) == [number]
    assert cause in result.faults[number]


def test_json_inside_a_text_is_not_a_repeated_key(tmp_path):
    rows = [{"text": '{"a": 1, "a": 2}'}] * 2
    assert read(tmp_path / "a", "\n".join(map(json.dumps, rows))).rows == rows


@pytest.mark.parametrize("parts", [1, 2, 3, 7, 500])
def test_parts_cover_every_line_once(tmp_path, monkeypatch, parts):
    monkeypatch.setattr(limits, "CHUNK_BYTES", 40)
    monkeypatch.setattr(json_lines, "_BLOCK_BYTES", 20)
    monkeypatch.setattr(json_lines, "_MOST_LINES_A_CHUNK", 2)
    lines = [json.dumps({"id": n, "text": "x" * (n * 7 % 90)}) if n % 5 else "" for n in range(1, 30)]
    table = read(tmp_path / "a.jsonl", "\ufeff" + "\n".join(lines)).table
    assert table.splittable
    places, before, size = [], 0, 0
    for part in range(parts):
        chunks = list(table.chunks(part, parts))
        places += [(row["id"], before + n) for c in chunks for row, n in zip(c.rows, c.lines, strict=True)]
        before += chunks[-1].last_line if chunks else 0
        size += sum(chunk.size for chunk in chunks)
    assert places == [(n, n) for n in range(1, 30) if n % 5]
    assert size == table.size


def test_a_field_of_many_megabytes(tmp_path):
    rows = [{"id": 1, "text": "x" * 10_000_000}, {"id": 2}]
    assert read(tmp_path / "a", "\n".join(map(json.dumps, rows))).rows == rows


def test_a_record_past_the_limit_names_its_line_in_any_part(tmp_path, monkeypatch):
    table = read(tmp_path / "a.jsonl", '{"id": 1}\n' * 100 + json.dumps({"text": "x" * 500})).table
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 100)
    for part, parts in ((0, 1), (1, 2)):
        with pytest.raises(WorkbenchError, match=r"a\.jsonl:101: a record is larger"):
            list(table.chunks(part, parts))


def test_one_line_is_one_row_whatever_it_holds(tmp_path):
    row = {"id": 1, "steps": [{"id": 5, "score": 1}]}
    assert read(tmp_path / "a.jsonl", json.dumps(row)).rows == [row]


def test_records_inside_each_line(tmp_path):
    result = read(tmp_path / "a.jsonl", '{"arm": "a", "runs": [{"id": 1}, {"id": 2}]}\n{"arm": "b"}', records="runs")
    assert result.rows == [{"arm": "a", "id": 1}, {"arm": "a", "id": 2}]
    assert result.faults == {2: "there is no 'runs' here"}
