import subprocess
import sys

import polars as pl

from workbench.importing.staging import read_sources, workers


def test_reading_in_parallel_keeps_order_and_line_numbers(wb, monkeypatch):
    monkeypatch.setattr(read_sources, "SMALLEST_PART", 1)
    monkeypatch.setattr(read_sources, "worker_count", lambda: 3)
    monkeypatch.setattr(workers, "WORTH_A_PROCESS", 0)
    records = [{"id": f"r{n}", "text": f"t{n}", "verdict": n % 2} for n in range(900)]
    wb.write("a.jsonl", [*records, {"text": "no id"}])
    assert [each["line"] for each in wb.json("import", "a.jsonl", "--skip-bad")["rejected"]] == [901]
    assert [(row["id"], row["snippet"]) for row in wb.json("rows", "a")["rows"]] == [
        (r["id"], r["text"]) for r in records
    ]
    wb.write("b.jsonl", [*records, records[4]])
    assert "(line 5, line 901)" in wb.refused("import", "b.jsonl")


def test_parquet_read_in_parts_keeps_its_rows_and_their_numbers(wb, monkeypatch):
    monkeypatch.setattr(read_sources, "SMALLEST_PART", 1)
    monkeypatch.setattr(read_sources, "worker_count", lambda: 3)
    pl.DataFrame({"id": [*range(9), None], "verdict": range(10)}).write_parquet("a.parquet")
    assert "a.parquet, row 10" in wb.refused("import", "a.parquet")
    wb.json("import", "a.parquet", "--skip-bad")
    assert [row["id"] for row in wb.json("rows", "a")["rows"]] == list("012345678")


FORKING_IMPORT = """
import os, sys
from workbench.cli.main import main
from workbench.importing.staging import read_sources, workers

read_sources.SMALLEST_PART = workers.WORTH_A_PROCESS = 1
read_sources.worker_count = workers.worker_count = lambda: 2
os.register_at_fork(after_in_parent=lambda: print("forked"))
try:
    main(["import", "a.jsonl"])
finally:
    print("tool readers:", [name for name in sys.modules if name.startswith("workbench.readers.tools.agents")])
"""


def test_the_command_forks_its_workers_and_loads_no_reader_that_it_doesnt_need(wb):
    wb.write("a.jsonl", [{"id": f"r{n}", "text": f"é {n}", "verdict": n % 2} for n in range(900)])
    printed = subprocess.run([sys.executable, "-c", FORKING_IMPORT], capture_output=True, text=True, check=True).stdout
    assert printed.count("forked") == (2 if sys.platform == "linux" else 0)
    assert "tool readers: []" in printed
    assert "Nothing changed" in wb.run("import", "a.jsonl").out
    wb.run("doctor")
