"""Parquet that DuckDB reads as it stands gives the import that staging it gives."""

import random
from contextlib import closing

import polars as pl
import pytest

from tests.durability.forms import IS_LONG
from workbench.importing.staging import plain_parquet, read_sources
from workbench.store.store import Store

ROWS = 150  # More than the sample.
PLAIN = {
    "verdict": (pl.Boolean, [True, False, None]),
    "correct": (pl.String, ["yes", "No", "n/a", None]),
    "score": (pl.Float64, [0.1, -0.0, 1e-7, 5e-5, 1e16, 5e-324, None]),
    "loss": (pl.Float32, [0.1, 1e-7, 3e38, 16777217.0, None]),
    "tokens": (pl.Int64, [0, -(2**63), 2**63 - 1, None]),
    'it\'s "small"': (pl.UInt8, [0, 255]),
    "topic": (pl.String, ["", " a", "é😀", "\0", "1.10", "None", None]),
    "subset": (pl.Categorical, ["yes", "no"]),
    "group": (pl.Int32, [1, 2, None]),
    "repeat": (pl.Int8, [0]),
    "a.verdict": (pl.Boolean, [True, False]),
    "b.verdict": (pl.Int8, [0, 1, None]),
}
# Each of these is past the sample, and means that the file has to be staged.
SURPRISES = [
    ("id", None),
    ("score", float("nan")),
    ("score", float("-inf")),
    ("topic", "two\nlines"),
    ("topic", "x" * 1001),
]


@pytest.fixture
def taken(monkeypatch):
    """Whether each file was taken as it stands."""
    outcomes = []

    def watched(*given):
        outcomes.append(plain_parquet.stage_as_it_stands(*given))
        return outcomes[-1]

    monkeypatch.setattr(read_sources, "stage_as_it_stands", watched)
    return outcomes


def write_table(path, chance, names, *, first_id=0, surprise=None):
    ids = range(first_id, first_id + ROWS)
    columns = {"id": pl.Series(ids) if chance.random() < 0.5 else pl.Series([f"é {number}" for number in ids])}
    for name in names:
        dtype, choices = PLAIN[name]
        columns[name] = pl.Series([choices[0], *chance.choices(choices, k=ROWS - 1)], dtype=dtype)
    if surprise:
        name, value = surprise
        columns[name] = pl.Series([*columns[name][:-1], value], dtype=columns[name].dtype)
    pl.DataFrame(columns).write_parquet(path, row_group_size=40)


def imported_both_ways(wb, monkeypatch, *arguments):
    outcomes = []
    for name, smallest in (("quick", 0), ("general", 10**9)):
        monkeypatch.setattr(plain_parquet, "SMALLEST_FILE", smallest)
        result = wb.json("import", *arguments, "--store", name)
        with closing(Store(wb.folder / name)) as store:
            catalogue = store.catalogue()
            versions = [*catalogue.corpora, *catalogue.arms]
            tables = [repr(store.db.rows(f"FROM {store.table(version)}")) for version in versions]
            described = [(arm.digest, arm.fields, arm.roles) for arm in catalogue.arms]
        outcomes.append((result["warnings"], result["sources"], result["rejected"], tables, described))
    return outcomes


@pytest.mark.parametrize("seed", range(60 if IS_LONG else 4))
def test_plain_columns_give_the_same_store(wb, monkeypatch, taken, seed):
    chance = random.Random(seed)
    write_table("a [1].parquet", chance, list(PLAIN)[:-2] if seed == 0 else chance.sample(list(PLAIN), 5))
    quick, general = imported_both_ways(wb, monkeypatch, "a [1].parquet")
    assert quick == general
    assert list(map(bool, taken)) == [True, False]


def test_it_joins_other_files_of_its_arm_in_their_order(wb, monkeypatch, taken):
    wb.write("first.jsonl", [{"id": "x", "verdict": "pass", "tokens": True}, {"id": "0", "verdict": "fail"}])
    write_table("second.parquet", random.Random(1), ["verdict", "tokens"])
    arguments = ["first.jsonl", "second.parquet", "--arm", "a", "--duplicates", "first"]
    quick, general = imported_both_ways(wb, monkeypatch, *arguments)
    assert quick == general
    assert any(taken)


@pytest.mark.parametrize("surprise", SURPRISES, ids=range(len(SURPRISES)))
def test_anything_else_is_staged(wb, monkeypatch, taken, surprise):
    monkeypatch.setattr(plain_parquet, "SMALLEST_FILE", 0)
    write_table("a.parquet", random.Random(1), ["verdict", "score", "topic"], surprise=surprise)
    wb.run("import", "a.parquet", "--skip-bad")
    assert taken
    assert not any(taken)


def test_a_duplicate_is_named_by_its_rows(wb, monkeypatch):
    monkeypatch.setattr(plain_parquet, "SMALLEST_FILE", 0)
    pl.DataFrame({"id": [7, 8, 7], "verdict": [True] * 3}).write_parquet("a.parquet")
    assert "'7' (row 1, row 3)" in wb.refused("import", "a.parquet")
