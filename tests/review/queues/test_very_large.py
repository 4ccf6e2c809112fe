"""A very large queue stores only the head of its order. Here every queue counts as very large."""

import json

import pytest

from tests.review.reading import read
from workbench.review.queues import rows_digest
from workbench.stats.order import population_digest, ticket
from workbench.store import deferred_order
from workbench.store.deferred_order import order_files
from workbench.store.population import Population

IDS = [f"{start}{number}" for number in range(25) for start in ("", "é ", "it's/", "\0")]


@pytest.fixture
def large(wb, monkeypatch):
    monkeypatch.setattr(rows_digest, "FEWEST_FOR_QUICK_DIGEST", 30)
    monkeypatch.setattr(deferred_order, "HEAD_UNITS", 50)
    for name, every in (("a", 2), ("b", 3)):
        records = [{"id": row, "text": row, "verdict": number % every == 0} for number, row in enumerate(IDS)]
        wb.run("import", wb.write(f"{name}.jsonl", records))
    return wb


def population(wb, name="q"):
    return Population(wb.store, wb.store.catalogue().queue(name))


@pytest.mark.parametrize("only", ["all", "changed"])
@pytest.mark.parametrize("head", [0, 10, 1000])
def test_the_order_is_that_of_the_tickets_wherever_the_head_ends(large, monkeypatch, only, head):
    monkeypatch.setattr(deferred_order, "HEAD_UNITS", head)
    large.run("queue", "q", "a", "b", "--only", only, "--seed", "s")
    chosen = [row for number, row in enumerate(IDS) if only == "all" or (number % 2 == 0) != (number % 3 == 0)]
    in_order = sorted(chosen, key=lambda row: ticket("s", row))
    units = [(rank, row, IDS.index(row), None, None, 0, rank) for rank, row in enumerate(in_order)]
    found = population(large)
    assert [found.units(rank, rank + 1)[0] for rank in range(len(units))] == units
    assert found.at_ranks([1, len(units) - 1]) == found.copies_of([1, len(units) - 1]) == [units[1], units[-1]]
    assert sorted(found.among(set(IDS))) == sorted(chosen)
    assert found.column("key") == in_order
    monkeypatch.setattr("workbench.store.population._FEW_UNITS", 0)
    assert found.find([in_order[0], in_order[-1], "nobody"]) == {in_order[0]: units[0], in_order[-1]: units[-1]}


def test_reading_needs_only_the_head_and_an_export_has_the_full_digest(large, monkeypatch):
    monkeypatch.setattr("workbench.store.population._FEW_UNITS", 0)
    large.run("queue", "q", "a", "b", "--only", "all", "--seed", "s")
    read(large.store, "q", ["a-right", "b-right"])
    large.run("report", "q")
    assert (large.store.format, order_files(large.store)) == (2, {})

    large.run("export", "q", "--all", "-o", "out.jsonl")
    large.run("verify", "out.jsonl")
    provenance = json.loads((large.folder / "out.jsonl.provenance.json").read_text())
    assert provenance["population"]["digest"] == population_digest(IDS)


def test_a_kept_order_is_made_again_if_damaged_and_goes_with_its_queue(large):
    large.run("queue", "q", "a", "b", "--only", "all")
    keys = population(large).column("key")
    (path,) = order_files(large.store)
    large.store.close()
    path.write_bytes(b"damaged")
    assert population(large).column("key") == keys
    large.run("doctor")
    large.run("remove", "q")
    assert not list(path.parent.iterdir())


def test_where_the_order_cant_be_kept_it_is_held_in_memory(large):
    large.run("queue", "q", "a", "b", "--only", "all", "--seed", "s")
    scratch = large.store.root / "tmp"
    scratch.rmdir()
    scratch.touch()
    assert population(large).column("key") == sorted(IDS, key=lambda row: ticket("s", row))
    assert not order_files(large.store)


@pytest.mark.parametrize("fewest_at_first", [30, 1000])
def test_the_same_rows_keep_their_seed_whichever_kind_of_digest_came_first(large, monkeypatch, fewest_at_first):
    with monkeypatch.context() as at_first:
        at_first.setattr(rows_digest, "FEWEST_FOR_QUICK_DIGEST", fewest_at_first)
        first = large.json("queue", "q", "a", "b", "--only", "all")
    read(large.store, "q", ["a-right"])
    again = large.json("queue", "r", "a", "b", "--only", "all", "--where", "id IS NOT NULL")
    assert (again["seed"], again["warnings"]) == (first["seed"], [])
    assert large.json("report", "r")["covered"] == 1
    redrawn = large.json("queue", "s", "a", "b", "--only", "all", "--where", "id <> '0'")
    assert [warning["code"] for warning in redrawn["warnings"]] == ["redraw"]
