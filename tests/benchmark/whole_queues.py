"""Work on a queue of every row: exporting it, and making it over many verdicts."""

import filecmp

import data
import released
from timing import cpu_seconds, in_turns, run, start_seconds, typical


def measure_export(folder, workbench, report, rows):
    data.two_arms(folder, rows)
    run(folder, workbench("import", "a.jsonl", "b.jsonl", "--json"))
    run(folder, workbench("queue", "q", "a", "b", "--only", "all", "--json"))

    def exporting(program, name):
        seconds, result = cpu_seconds(folder, program("export", "q", "--all", "-o", name, "--json"))
        assert result["lines"] == rows
        return seconds

    earlier = released.install(folder)
    ours, theirs = in_turns(3, lambda: exporting(workbench, "ours.jsonl"), lambda: exporting(earlier, "theirs.jsonl"))
    assert filecmp.cmp(folder / "ours.jsonl", folder / "theirs.jsonl", shallow=False)
    report(f"`export --all`, CPU time, {rows:,} rows", ours, released.NAME, theirs)


def measure_first_row(folder, workbench, report, rows):
    names, _ = data.verdicts(folder / "verdicts.parquet", rows, 2)
    run(folder, workbench("import", "verdicts.parquet", "--arms", ",".join(names), "--json"))

    def to_first_row():
        queueing, _, queue = run(folder, workbench("queue", "q", *names, "--only", "all", "--json"))
        assert queue["population"] == rows
        opening = start_seconds(folder, workbench("review", "q"), "row 1 of")
        run(folder, workbench("remove", "q", "--json"))
        return queueing + opening

    def comparing():
        return typical(3, lambda: run(folder, workbench("compare", *names, "--json"))[0])

    ours, theirs = in_turns(5, to_first_row, comparing)
    report(f"A random queue of {rows:,} rows, to its first row", ours, "`compare`", theirs)
