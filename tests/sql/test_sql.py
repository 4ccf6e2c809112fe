import random

import pytest

from tests.compare.support import load, messy_arms, scores, warned
from workbench.sql import texts as sql_texts
from workbench.store import bulk_texts
from workbench.store.bulk_texts import BulkReader


def answer(wb, query, *options):
    return [tuple(row.values()) for row in wb.json("sql", query, *options)["rows"]]


@pytest.mark.parametrize("repeats", [1, 3])
def test_outputs_holds_each_record_and_null_for_what_is_unmeasured(wb, repeats):
    load(wb, **(arms := messy_arms(1, "number", repeats=repeats)))
    measured = [
        each
        for each in arms["b"]
        if "status" not in each and each["score"] is not None and each["score"] == each["score"]
    ]
    found = answer(wb, "SELECT id, verdict FROM outputs WHERE arm = 'b' AND score IS NOT NULL")
    assert sorted(found) == sorted((each["id"], each["score"]) for each in measured)
    absent = {row for (row,) in answer(wb, "SELECT id FROM outputs WHERE arm = 'b' AND status = 'absent'")}
    assert absent == {each["id"] for each in arms["a"]} - {each["id"] for each in arms["b"]}


def test_texts_are_read_only_as_far_as_a_query_needs(wb, monkeypatch):
    load(wb, a=[{"text": f"text {n}", "output": f"said {n}", "score": n} for n in range(5000)])
    read, reads = BulkReader.texts, []
    monkeypatch.setattr(BulkReader, "texts", lambda self, places: reads.extend(places.sizes) or read(self, places))
    monkeypatch.setattr(sql_texts, "_WINDOW", 5)
    assert (answer(wb, "SELECT count(*), max(text_length) FROM rows JOIN outputs USING (id)"), reads) == (
        [(5000, 9)],
        [],
    )
    assert answer(wb, "SELECT text FROM rows WHERE id = 'r4321'") == [("text 4321",)]
    assert len(reads) == 11
    assert answer(wb, "SELECT count(*) FROM rows JOIN outputs USING (id) WHERE text[6:] = output[6:]") == [(5000,)]
    assert answer(wb, "SELECT count(try(output)) FROM (FROM outputs)") == [(5000,)]


@pytest.mark.parametrize("repeats", [1, 2])
def test_each_row_gets_its_own_text_however_the_texts_come_in(wb, monkeypatch, repeats):
    chance = random.Random(repeats)
    outputs = [None, "", "é\0", "한국어", "x" * 300]
    records = [
        {"id": f"r{row}", "repeat": repeat, "output": chance.choice([*outputs, f"{row}/{repeat}"]), "score": row}
        for row in range(60)
        for repeat in range(repeats)
        if row % 7
    ]
    corpus = [{"id": f"r{row}", "text": f"text {row}"} for row in reversed(range(60))]
    wb.run("import", wb.write("rows.jsonl", corpus), "--rows")
    wb.run("import", wb.write("a.jsonl", records), "--output", "output", "--verdict", "score")
    monkeypatch.setattr(sql_texts, "_WINDOW", 2)
    monkeypatch.setattr(sql_texts, "_ROWS_AT_ONCE", 7)
    monkeypatch.setattr(bulk_texts, "_BYTES_AT_ONCE", 100)
    for wanted in ([3], [3, 50], [3, 30, 31, 50], range(60)):
        query = f"SELECT id, repeat::INT, output, text FROM outputs JOIN rows USING (id) WHERE score IN {[*wanted]}"
        chosen = [each for each in records if each["score"] in wanted]
        expected = [(each["id"], each["repeat"], each["output"], f"text {each['score']}") for each in chosen]
        assert answer(wb, f"{query} ORDER BY score, 2") == expected


def test_texts_and_long_fields_come_back_as_they_were(wb):
    text, long = "it's \x00\x1b[2J 漢\r\n", "x" * 5000
    load(wb, a=[{"text": text, "trace": long, "score": 1}, {"text": "half \udc00", "trace": "short", "score": 2}])
    assert answer(wb, "SELECT trace FROM outputs ORDER BY id") == [(long,), ("short",)]
    result = wb.json("sql", "SELECT text FROM rows ORDER BY position")
    assert [row["text"] for row in result["rows"]] == [text, "half \ufffd"]
    assert "lone-surrogate" in warned(result)
    assert "\x1b" not in wb.run("sql", "FROM rows").out


def test_fields_keep_apart_whatever_their_names_and_types(wb):
    load(wb, "--corpus", "one", a=[{"score": 1, "N": 1, "n": 2, "corpus": "mine"}], b=[{"score": None, "n": None}])
    assert answer(wb, """SELECT corpus, "value.corpus", N, "value.n" FROM outputs WHERE arm = 'a'""") == [
        ("one", "mine", 1, 2)
    ]
    assert answer(wb, "SELECT sum(score), avg(verdict) FROM outputs") == [(1, 1)]
    load(wb, "--corpus", "two", c=scores(["good"]))
    assert "score" in warned(wb.json("sql", "SELECT score FROM outputs"))["mixed-types"]
    assert answer(wb, "SELECT sum(score) FROM outputs", "--corpus", "one") == [(1,)]


def test_labels_join_with_rows(wb):
    wb.arms(a=[True, False], b=[False, True])
    wb.run("queue", "q", "a", "b")
    for label in ("a-right", "b-right"):
        wb.run(
            "label",
            "q",
            "--from",
            wb.write("l.jsonl", [{"id": "r1", "label": label}]),
            "--reviewer",
            "judge",
            "--model",
        )
    columns = "text, label, labelled_by, state, year(labelled_at) > 2000"
    query = f"SELECT {columns} FROM labels JOIN rows USING (corpus, id) ORDER BY label"
    assert answer(wb, query) == [
        ("text 1", "a-right", "model", "replaced", True),
        ("text 1", "b-right", "model", "current", True),
    ]


def test_every_type_is_strict_json_and_an_empty_store_stays_absent(wb):
    query = "SELECT 'nan'::DOUBLE, 1.5, DATE '2020-01-02', [{'x': 'inf'::DOUBLE}], '[1]'::JSON, 1 AS n, 2 AS n"
    assert answer(wb, query) == [(None, 1.5, "2020-01-02", [{"x": None}], [1], 1, 2)]
    assert answer(wb, "SELECT count(*) FROM rows, outputs, labels, arms") == [(0,)]
    assert not wb.store.exists


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM labels",
        "SELECT 1; SELECT 2",
        "COPY (SELECT 1) TO 'out.csv'",
        "ATTACH 'new.duckdb'",
        "SET enable_external_access = true",
        "FROM 'a.jsonl'",
        "FROM read_text('.workbench/format.json')",
        "SELECT nothing FROM rows",
        "SELECT error('workbench wants text 0 at 0') FROM rows",
        "",
    ],
)
def test_anything_but_a_query_of_the_views_is_refused_and_changes_nothing(wb, query):
    def files():
        return {path: path.read_bytes() for path in wb.folder.rglob("*") if path.is_file()}

    wb.arms(a=[True])
    before = files()
    assert wb.refused("sql", query).startswith("error: sql: ")
    assert files() == before
