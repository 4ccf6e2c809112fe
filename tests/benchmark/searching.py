"""`--grep` beside GNU grep, and `sql` over every text, in CPU-seconds."""

import json

import data
import released
from timing import cpu_seconds, in_turns, run

ROWS = 133_584
TIMES = 7


def measure(folder, workbench, report):
    data.two_arms(folder, ROWS)
    run(folder, workbench("import", "a.jsonl", "b.jsonl", "--json"))
    with (folder / "a.jsonl").open() as lines:
        phrase = " ".join(json.loads(next(lines))["text"].split()[1:4])
    pattern = phrase + r" \w+"
    measure_grep(folder, workbench, report, "a phrase", phrase)
    lines_found = measure_grep(folder, workbench, report, "a pattern with a phrase in it", pattern)

    def querying(program):
        query = f"SELECT count(*) AS n FROM rows WHERE regexp_matches(text, '{pattern}')"
        seconds, answer = cpu_seconds(folder, program("sql", query, "--json"))
        assert answer["rows"] == [{"n": lines_found}]
        return seconds

    earlier = released.install(folder)
    ours, theirs = in_turns(TIMES, lambda: querying(workbench), lambda: querying(earlier))
    report(f"`sql` over all texts, CPU time, {ROWS:,} rows", ours, released.NAME, theirs)


def measure_grep(folder, workbench, report, what, pattern):
    grep = ("grep", "-cE", pattern, "a.jsonl")
    _, lines_found = cpu_seconds(folder, grep)

    def searching():
        seconds, listed = cpu_seconds(folder, workbench("rows", "a", "--grep", pattern, "--limit", "1", "--json"))
        assert listed["population"] == lines_found
        return seconds

    ours, theirs = in_turns(TIMES, searching, lambda: cpu_seconds(folder, grep)[0])
    report(f"`--grep` for {what}, CPU time, {ROWS:,} rows", ours, "GNU grep", theirs)
    return lines_found
