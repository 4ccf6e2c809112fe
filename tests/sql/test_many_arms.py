"""More arms than a process may have open files."""

import resource
from contextlib import closing

from tests.durability.processes import Child
from workbench.maintenance.doctor import examine
from workbench.sql import texts
from workbench.sql.query import run_sql
from workbench.store import texts as stored_texts
from workbench.store.files import names_in
from workbench.store.store import Store

ARMS = 16


def query_with_few_files(tell, root):
    stored_texts._MOST_OPEN_VOLUMES = 2
    most = len(names_in("/dev/fd")) + ARMS
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with closing(Store(root)) as store:
        tell(run_sql(store, "SELECT arm, output FROM outputs").rows)
        tell(examine(store).faults)


def test_sql_and_doctor_do_not_keep_a_file_open_for_each_arm(wb):
    for arm in range(ARMS):
        wb.run("import", wb.write(f"a{arm}.jsonl", [{"id": "r", "output": f"says {arm}", "verdict": True}]))
    with Child(query_with_few_files, wb.store.root) as child:
        rows, faults = child.last_words()
    assert sorted(rows) == sorted([f"a{arm}", f"says {arm}"] for arm in range(ARMS))
    assert faults == []


def test_a_query_is_not_run_again_for_each_arm(wb, monkeypatch):
    records = [{"id": row, "arm": f"a{arm}", "output": f"{arm} {row}"} for arm in range(9) for row in range(3)]
    wb.run("import", wb.write("a.jsonl", records))
    runs_again = []
    provide = texts.LazyTexts.provide_missing
    monkeypatch.setattr(texts.LazyTexts, "provide_missing", lambda *given: runs_again.append(1) or provide(*given))
    query = "SELECT count(DISTINCT output) FROM outputs"
    assert (run_sql(wb.store, query).rows, len(runs_again)) == ([[27]], 1)

    # As if each arm were large: two windows, and then all.
    runs_again.clear()
    monkeypatch.setattr(texts, "_WINDOW", 0)
    assert (run_sql(wb.store, query).rows, len(runs_again)) == ([[27]], 3)
