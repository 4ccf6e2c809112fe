"""Getting data in: CPU time beside pandas, `open` beside one DuckDB query, and verdicts from Parquet."""

import shutil
import sys
from pathlib import Path

import data
import released
from timing import OnTerminal, cpu_seconds, in_turns, run

PEERS = (sys.executable, str(Path(__file__).with_name("peers.py")))
TIMES = 5


def into_empty_store(folder, expected, *commands):
    """CPU-seconds."""
    shutil.rmtree(folder / "store", ignore_errors=True)
    seconds, counts = cpu_seconds(folder, *commands)
    assert {key: counts[key] for key in expected} == expected, (commands, counts)
    return seconds


def beside_pandas(folder, workbench, expected):
    """CPU-seconds to import and compare the files of `data.two_arms`, and pandas's."""
    commands = workbench("import", "a.jsonl", "b.jsonl", "--json"), workbench("compare", "a", "b", "--json")
    return in_turns(
        TIMES,
        lambda: into_empty_store(folder, expected, *commands),
        lambda: into_empty_store(folder, expected, (*PEERS, "pandas")),
    )


def beside_duckdb(folder, workbench, expected):
    """Seconds until `open` has the right counts on screen, and until DuckDB has printed them."""

    def opening():
        shutil.rmtree(folder / "store", ignore_errors=True)
        with OnTerminal(folder, workbench("open", "a.jsonl", "b.jsonl")) as terminal:
            seconds = terminal.until(f"{expected['gained']:,} gained, {expected['lost']:,} lost")
            # The import must be over before the peer is timed.
            terminal.until("Enter")
            return seconds

    def querying():
        with OnTerminal(folder, (*PEERS, "duckdb")) as terminal:
            return terminal.until(f'"gained": {expected["gained"]}, "lost": {expected["lost"]}')

    return in_turns(TIMES, opening, querying)


def from_parquet(folder, workbench, rows):
    """CPU-seconds to import two arms of verdicts, and those of version 0.1."""
    names, expected = data.verdicts(folder / "verdicts.parquet", rows, 2)

    def importing(program):
        command = program("import", "verdicts.parquet", "--arms", ",".join(names), "--json")
        seconds = into_empty_store(folder, {"rows": rows}, command)
        _, _, counts = run(folder, program("compare", *names, "--json"))
        assert {key: counts[key] for key in expected} == expected, counts
        return seconds

    earlier = released.install(folder)
    return in_turns(TIMES, lambda: importing(workbench), lambda: importing(earlier))
