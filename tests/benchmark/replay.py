"""`workbench run` against a plain loop, with a function that costs 1 ms a row:  python tests/benchmark/replay.py"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = 40_000

# It spins on its own thread's clock, so that it costs the same whether or not it has a core to itself.
FUNCTION = """
import time

def detect(row, config):
    until = time.thread_time() + 0.001
    while time.thread_time() < until:
        pass
    return {"fire": "sure" in row["text"][:40], "words": row["text"].count(" ")}
"""
LOOP = """
import json
from hook import detect

with open("rows.jsonl") as rows, open("loop.jsonl", "w") as results:
    for line in rows:
        row = json.loads(line)
        results.write(json.dumps({"id": row["id"], **detect(row, {})}) + "\\n")
"""
ABLATION = 'corpus = "rows.jsonl"\nverdict = "fire"\n[code]\nfunction = "hook.py:detect"\n'


def measure(folder: Path, rows: int = ROWS) -> dict[str, float]:
    """Seconds for each, as whole processes. The run starts from no store, so its time includes importing the corpus."""
    folder = Path(tempfile.mkdtemp(prefix="replay-", dir=folder))
    chance = random.Random(0)
    words = ["are", "you", "sure", "about", "the", "order", "of", "this", "migration", "please", "check", "again"]
    with (folder / "rows.jsonl").open("w") as file:
        for number in range(rows):
            file.write(json.dumps({"id": f"r{number}", "text": " ".join(chance.choices(words, k=60))}) + "\n")
    for name, text in (("hook.py", FUNCTION), ("loop.py", LOOP), ("ablation.toml", ABLATION)):
        (folder / name).write_text(text)

    loop_seconds, _ = _timed(folder, "loop.py")
    run_seconds, report = _timed(folder, "-m", "workbench", "run", "ablation.toml", "--store", "store", "--json")

    looped = [json.loads(line) for line in (folder / "loop.jsonl").read_text().splitlines()]
    (arm,) = json.loads(report)["arms"]
    assert (arm["measured"], arm["unmeasured"]) == (len(looped), 0)
    assert arm["totals"] == {name: sum(each[name] for each in looped) for name in ("fire", "words")}
    return {
        "rows": rows,
        "loop_seconds": loop_seconds,
        "run_seconds": run_seconds,
        "speedup": loop_seconds / run_seconds,
    }


def _timed(folder: Path, *arguments: str) -> tuple[float, bytes]:
    started = time.perf_counter()
    output = subprocess.run([sys.executable, *arguments], cwd=folder, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - started, output


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(Path(scratch), *map(int, sys.argv[1:]))))
