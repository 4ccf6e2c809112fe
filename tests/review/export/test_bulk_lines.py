"""`export --all` puts its lines together in bulk. They must be the very bytes that the general way gives."""

import json
import os
import random

import pytest

from tests.review.reading import read
from workbench.review.export import bulk_lines, write
from workbench.review.export.rows import rows_of
from workbench.store import bulk_texts

KEY = "sk-ant-" + "A1b2" * 8
ASCII = "".join(map(chr, range(127)))
STRINGS = ["plain", "", ASCII, "del \x7f", "é 😀 \u2028", "half \udc00", "100%s {x}", f"a\n{KEY}", "null"]
TEXTS = [*STRINGS, None, {"b": [1e-7, "é"], "a": None}, [{"role": "user", "content": "hi"}], 12]
VALUES = {
    "verdict": [True, False, False, None],
    "count": [0, 1, -1, 2**62, None],
    "topic": ["x", 'é "%d"', "\x7f", KEY, None],
}
FLOATS = [0.0, -0.0, 1.0, 1e-5, 1e-7, 1e16, 1e300, 0.1 + 0.2, float("nan"), None]
RARE = [
    {"steps": [1, {"a": 2}]},
    {"spans": [{"start": 0, "end": 1}], "output": "spanned"},
    {"text": "a text of its own"},
    {"status": "timeout", "error": "too slow"},
    {"topic": "long " * 400},
]


def write_arm(wb, chance, name, rows, values):
    records = []
    for row in rows:
        record = row | {field: chance.choice(choices) for field, choices in values.items()}
        if chance.random() < 0.2:
            record |= chance.choice(RARE)
        if chance.random() < 0.95:
            records.append(record)
    return wb.write(f"{name}.jsonl", records)


def make_rows(chance):
    members = {"text": TEXTS, "reference": TEXTS, "context": [None, [{"role": "user", "content": "before"}]]}
    members = {name: choices for name, choices in members.items() if chance.random() < 0.8}
    rows = []
    for number in range(40):
        row = {name: chance.choice(choices) for name, choices in members.items()}
        rows.append(row | {"id": f'{number} é"%s\\', "source": chance.choice(["web", "é", None])})
    return rows


@pytest.mark.parametrize("seed", range(30 if os.environ.get("WORKBENCH_LONG") else 3))
def test_lines_made_in_bulk_are_the_general_ones(wb, monkeypatch, seed):
    chance = random.Random(seed)
    rows = make_rows(chance)
    first = write_arm(wb, chance, "a", rows, VALUES)
    second = write_arm(wb, chance, "b é%s", rows, VALUES | {"loss": FLOATS, "output": TEXTS})
    wb.run("import", first, second, "--verdict", "verdict")
    if seed % 3 == 2:
        # The first arm now stands on an older version of the corpus.
        changed = [row | {"text": f"new {number}"} if number % 4 == 0 else row for number, row in enumerate(rows)]
        wb.run("import", write_arm(wb, chance, "b é%s", changed, VALUES), "--verdict", "verdict", "--replace")
    arms = ["a", "b é%s"][:: chance.choice([1, -1])]
    distinct = ["--distinct-by", "source"] if seed % 3 == 1 else []
    wb.run("queue", "q%d", *arms, "--only", "all", "--allow-different-inputs", "--labels", "x,y", *distinct)
    read(wb.store, "q%d", ["x", None])
    read(wb.store, "q%d", ["y"], reviewer="other")

    monkeypatch.setattr(bulk_lines, "_PAGE", chance.choice([15, 100]))
    monkeypatch.setattr(bulk_texts, "_BYTES_AT_ONCE", chance.choice([50, 2**18]))
    general_rows = []
    monkeypatch.setattr(
        bulk_lines, "rows_of", lambda opened, lines: general_rows.extend(lines) or rows_of(opened, lines)
    )
    in_bulk = wb.json("export", "q%d", "--all", "-o", "bulk.jsonl")
    monkeypatch.setattr(write, "can_encode_in_bulk", lambda *_: False)
    general = wb.json("export", "q%d", "--all", "-o", "general.jsonl")

    written = (wb.folder / "bulk.jsonl").read_bytes()
    assert written.splitlines(keepends=True) == (wb.folder / "general.jsonl").read_bytes().splitlines(keepends=True)
    assert (in_bulk["lines"], in_bulk["warnings"]) == (general["lines"], general["warnings"])
    assert list(json.loads(written.splitlines()[0]))[-2:] == ["key", "context_digest"]
    assert 0 < len(general_rows) < 35  # Both kinds of row were there.


def test_a_damaged_text_stops_an_export_made_in_bulk(wb):
    wb.arms(a=[True, False])
    wb.run("queue", "q", "a")
    [volume] = wb.store.root.rglob("*.texts")
    volume.chmod(0o600)
    volume.write_bytes(volume.read_bytes().replace(b"text 1", b"text 7"))
    assert "does not match its digest" in wb.refused("export", "q", "--all", "-o", "out.jsonl")
    assert not list(wb.folder.glob("out.*"))
