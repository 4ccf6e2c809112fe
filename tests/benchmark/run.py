"""The benchmark:  python tests/benchmark/run.py [PART...], where `PARTS` below lists the parts

It makes its own data (about 8 GB in all, in the temporary folder), runs the peers beside workbench as whole processes,
checks that they all give the same counts, and prints a Markdown table.
"""

import compileall
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import agent_runs
import cluster
import data
import ingest
import judged_queue
import many_arms
import many_queues
import released
import replay
import searching
import tags
import whole_queues
import why
from timing import OnTerminal, in_turns, key_milliseconds, run, start_seconds, typical

from workbench.review.labels.reading.session import Session
from workbench.store.journal.events import LabelGiven, Shown
from workbench.store.store import Store

SMALL, LARGE = 133_584, 1_335_840
HERE = Path(__file__).resolve().parent
WORKBENCH = str(Path(sys.executable).with_name("workbench"))
BARE_APP = (sys.executable, str(HERE / "bare_app.py"))


def workbench(*arguments):
    return (WORKBENCH, *arguments, "--store", "store")


def report(measure, ours, peer="", theirs=None, unit="s"):
    digits = 2 if unit == "s" else 0
    against = f"{peer}: {theirs:,.{digits}f} {unit} | {_ratio(ours, theirs)}" if theirs else " | "
    print(f"| {measure} | {ours:,.{digits}f} {unit} | {against} |", flush=True)


def _ratio(ours, theirs):
    if ours < theirs:
        return f"1/{theirs / ours:.2f}"
    return f"{ours / theirs:.2f}×"


def checked(expected, folder, *commands, **options):
    seconds, megabytes, counts = run(folder, *commands, **options)
    assert {key: counts[key] for key in expected} == expected, (commands, counts)
    return megabytes if options else seconds


def settle(folder):
    """Every contender starts with an idle disk, and the inputs in the page cache."""
    os.sync()
    for path in folder.glob("*.jsonl"):
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def two_arms(folder, rows):
    expected, times, size = data.two_arms(folder, rows), 3, f"{rows:,} rows"
    compare = workbench("compare", "a", "b", "--json")

    def first_run(**options):
        shutil.rmtree(folder / "store", ignore_errors=True)
        settle(folder)
        return checked(expected, folder, workbench("import", "a.jsonl", "b.jsonl", "--json"), compare, **options)

    def peer(name, **options):
        settle(folder)
        return checked(expected, folder, (sys.executable, str(HERE / "peers.py"), name), **options)

    rounds = [(first_run(), peer("pandas"), peer("visidata")) for _ in range(times)]
    first, pandas, visidata = map(median, zip(*rounds, strict=True))
    report(f"Import and compare, {size}", first, "pandas", pandas)
    report(f"Import and compare, {size}", first, "VisiData", visidata)
    ours, _, theirs = min(rounds, key=lambda seconds: seconds[2] / seconds[0])
    report(f"The same, in the worst of {times} rounds", ours, "VisiData", theirs)
    report(f"Its peak memory, {size}", first_run(watch_memory=True), "pandas", peer("pandas", watch_memory=True), "MB")
    again = typical(9, lambda: checked(expected, folder, compare))
    report(f"`compare` again, {size}", again, "DuckDB on the files", typical(5, lambda: peer("duckdb")))
    report(f"`queue` of all {size}", run(folder, workbench("queue", "q", "a", "b", "--only", "all", "--json"))[0])
    report_start(f"`review` to its first row, {size}", folder, "row 1 of")
    report_keys(f"Label to next row, {size}", folder, "q", 100)


def getting_in(folder, rows):
    expected, size = data.two_arms(folder, rows), f"{rows:,} rows"
    settle(folder)
    ours, pandas = ingest.beside_pandas(folder, workbench, expected)
    report(f"Import and compare in CPU time, {size}", ours, "pandas", pandas)
    ours, duckdb = ingest.beside_duckdb(folder, workbench, expected)
    report(f"`open` to its first counts, {size}", ours, "DuckDB on the files", duckdb)
    ours, earlier = ingest.from_parquet(folder, workbench, rows)
    report(f"Import from Parquet in CPU time, 2 arms of {size}", ours, released.NAME, earlier)


def report_start(measure, folder, pattern):
    ours, bare = in_turns(
        9,
        lambda: start_seconds(folder, workbench("review", "q"), pattern),
        lambda: start_seconds(folder, BARE_APP, "row 1 of"),
    )
    report(measure, ours, "empty app", bare)


def report_keys(measure, folder, queue, presses, pause=0.1):
    ours, bare = (key_milliseconds(folder, each, presses, pause) for each in (workbench("review", queue), BARE_APP))
    report(f"{measure} (95th percentile)", ours, "bare line view", bare, "ms")


def reader(folder):
    data.long_texts(folder, 81, 10_000_000)
    data.two_arms(folder, SMALL)
    for command in (("import", "long.jsonl"), ("queue", "long", "long"), ("import", "a.jsonl", "b.jsonl")):
        run(folder, workbench(*command, "--json"))
    report_keys("Label to next row, 10 MB texts", folder, "long", 40)
    report_keys("The same, with no pause between keys", folder, "long", 40, pause=0)
    run(folder, workbench("queue", "q", "a", "b", "--only", "all", "--json"))
    store = Store(folder / "store")
    opened = Session(store, "q", "benchmark")._opened
    events = []
    for key, judged in opened.pinned.of_units(opened.population.units(0, 50_000)).items():
        about = {"queue": opened.queue.uuid, "reviewer": "benchmark", "row": key}
        digests = {"content": judged.content, "fields": judged.fields}
        events += [Shown(**about), LabelGiven(**about, **digests, label="b-right", offered=opened.queue.labels)]
    store.readings.append(events)
    report_keys("Label to next row, 100,000 events", folder, "q", 100)
    report_start("`review` to its first row, 100,000 events", folder, r"row [\d,]+ of")
    report_start("The same, until it takes keys", folder, r"of [\d,]+ read")


def judging(folder):
    data.two_arms(folder, SMALL)
    judged_queue.prepare(folder, workbench)
    report_keys(f"Label to next row, with a judge of {SMALL:,} rows", folder, "q", 100)


def tagging(folder):
    toggle, record = tags.measure(folder, workbench)
    bare = key_milliseconds(folder, BARE_APP, 100, 0.1)
    report("Switch a tag, of 50 (95th percentile)", toggle, "bare line view", bare, "ms")
    report("Record the row's tags, to the next row (95th percentile)", record, "bare line view", bare, "ms")


def scale(folder):
    def compare_seconds(rows, arms):
        shutil.rmtree(folder / "store", ignore_errors=True)
        names, expected = data.verdicts(folder / "verdicts.parquet", rows, arms)
        importing = workbench("import", "verdicts.parquet", "--arms", ",".join(names), "--json")
        report(f"Import, {arms} arms of {rows:,} verdicts", run(folder, importing)[0])
        return typical(7, lambda: checked(expected, folder, workbench("compare", "arm0", "arm1", "--json")))

    def report_app(measure):
        ours, demo = app_times(folder, workbench(), "arm1"), app_times(folder, (WORKBENCH, "demo"), "C4")
        report(f"The app opens, {measure}", ours[0], "the demo", demo[0])
        report(f"A page down its list of rows, {measure}", ours[1], "the demo", demo[1], "ms")

    base = compare_seconds(LARGE, 2)
    report("`compare`, 10,000,000 rows", compare_seconds(10_000_000, 2), f"at {LARGE:,}", base)
    report_app("10,000,000 rows")
    report(f"`compare`, two of 50 arms of {LARGE:,} rows", compare_seconds(LARGE, 50), "of two", base)
    report_app("50 arms")


def app_times(folder, command, arm):
    """Seconds to the home screen, and milliseconds to page down the list of all rows."""
    opening = typical(5, lambda: start_seconds(folder, command, arm))
    with OnTerminal(folder, command) as terminal:
        terminal.until(arm)
        terminal.rest(3)
        terminal.press("a", r"1 of [\d,]+")
        terminal.rest(1)
        return opening, 1000 * typical(11, lambda: terminal.press(" ", r"\d of [\d,]+"))


def replaying(folder):
    figures = replay.measure(folder)
    report(
        f"`run`, 1 ms a row, {figures['rows']:,} rows", figures["run_seconds"], "plain loop", figures["loop_seconds"]
    )


def on_a_cluster(folder):
    one, two = cluster.measure(folder, WORKBENCH)
    report(f"`run --scheduler`, two workers, 10 ms a row, {cluster.ROWS:,} rows", two, "one worker", one)


def outlines(folder):
    for measure, ours, bare in agent_runs.measure(folder, workbench):
        report(measure, 1000 * ours, "bare line view", 1000 * bare, "ms")


def explaining(folder, rows):
    data.two_arms(folder, rows)
    expected, planted = why.plant(folder)
    size = f"{rows:,} rows"
    run(folder, workbench("import", "a.jsonl", "b.jsonl", "--json"))
    command = workbench("why", "a", "b", "--json")

    _, megabytes, result = run(folder, command, watch_memory=True)
    first = result["findings"][0]
    assert (first["feature"], first["rows"]) == (f"contains '{why.PHRASE}'", planted), first
    seconds = checked(expected, folder, command)
    settle(folder)
    visidata = checked(expected, folder, (sys.executable, str(HERE / "peers.py"), "visidata"))
    report(f"`why`, {size}", seconds, "VisiData", visidata)
    report(f"Its peak memory, {size}", megabytes, unit="MB")


def growth_with_arms(folder):
    """Each is held against itself at a tenth of the size, under the limit on open files that macOS starts with."""

    def seconds(arms, *command):
        store = folder / f"arms-{arms}"
        if not store.exists():
            many_arms.make_store(store, arms)
        limited = ("sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", WORKBENCH, *command, "--store", store, "--json")
        taken, _, result = run(folder, limited)
        if command[0] == "sql":
            assert result["rows"][0]["outputs"] == arms * many_arms.ROWS
        else:
            assert len(result["findings"]) == arms
        return taken

    report("`audit`, 2,000 arms", seconds(2000, "audit"), "200 arms", seconds(200, "audit"))
    query = ("sql", many_arms.OUTPUT_LENGTHS)
    report("`sql` over the outputs of 300 arms", seconds(300, *query), "30 arms", seconds(30, *query))


def growth_with_queues(folder):
    """Each is held against itself at a tenth of the size."""

    def seconds(make_store, size, queues):
        place = folder / f"{make_store.__name__}-{size}"
        place.mkdir()
        make_store(place, size)
        taken, _, result = run(place, workbench("queues", "--json"))
        assert sum(queue["covered"] > 0 for queue in result["queues"]) == queues
        return taken

    usual, large = (seconds(many_queues.with_model_labels, labels, 3) for labels in (10_000, 100_000))
    report("`queues`, 100,000 model labels", large, "10,000 labels", usual)
    usual, large = (seconds(many_queues.with_queues, queues, queues) for queues in (85, 851))
    report("`queues`, 851 queues", large, "85 queues", usual)


PARTS = {
    "small": lambda folder: two_arms(folder, SMALL),
    "large": lambda folder: two_arms(folder, LARGE),
    "ingest": lambda folder: getting_in(folder, SMALL),
    "ingest-large": lambda folder: getting_in(folder, LARGE),
    "reader": reader,
    "export": lambda folder: whole_queues.measure_export(folder, workbench, report, SMALL),
    "first-row": lambda folder: whole_queues.measure_first_row(folder, workbench, report, 10_000_000),
    "tags": tagging,
    "judge": judging,
    "outline": outlines,
    "scale": scale,
    "arms": growth_with_arms,
    "queues": growth_with_queues,
    "replay": replaying,
    "why": lambda folder: explaining(folder, SMALL),
    "why-large": lambda folder: explaining(folder, LARGE),
    "cluster": on_a_cluster,
    "search": lambda folder: searching.measure(folder, workbench, report),
}

if __name__ == "__main__":
    # As installing does. An editable install may otherwise be compiled again at every start.
    compileall.compile_dir(HERE.parents[1] / "workbench", quiet=1)
    print("| Measure | workbench | Peer | workbench ÷ peer |\n|---|--:|--:|--:|")
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory(prefix="workbench-benchmark-") as scratch:
            os.environ |= {"WORKBENCH_REVIEWER": "benchmark", "XDG_DATA_HOME": scratch, "XDG_CONFIG_HOME": scratch}
            PARTS[part](Path(scratch))
