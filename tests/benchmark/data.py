"""The benchmark's inputs, made from a seed."""

import json
import random
from itertools import accumulate

import polars as pl


def two_arms(folder, rows):
    """a.jsonl has texts of about 2 KB. b.jsonl has only verdicts, in another order. Returns gained and lost."""
    chance = random.Random(rows)
    vocabulary = ["".join(chance.choices("etaoinshrdlcu", k=chance.randint(2, 9))) for _ in range(10_000)]
    weights = list(accumulate(1 / (rank + 1) for rank in range(len(vocabulary))))
    prose = " ".join(chance.choices(vocabulary, cum_weights=weights, k=400_000))
    second, changes = [], {"gained": 0, "lost": 0}
    with (folder / "a.jsonl").open("w") as file:
        for number in range(rows):
            row_id, before, flips = chance.randbytes(8).hex(), chance.random() < 0.3, chance.random() < 0.02
            start, length = chance.randrange(len(prose) - 20_000), chance.randint(100, 3500) if number % 100 else 20_000
            file.write(
                f'{{"id": "{row_id}", "text": "{prose[start : start + length]}", "verdict": {json.dumps(before)}}}\n'
            )
            second.append((row_id, before != flips))
            changes["lost" if before else "gained"] += flips
    with (folder / "b.jsonl").open("w") as file:
        file.writelines(f'{{"id": "{row_id}", "verdict": {json.dumps(after)}}}\n' for row_id, after in sorted(second))
    return changes


def verdicts(path, rows, arms):
    """Parquet with a column of verdicts for each arm. Returns the names, and gained and lost between the first two."""
    number, names = pl.int_range(rows), [f"arm{each}" for each in range(arms)]
    columns = {name: (number.hash(0) % 10 < 3) ^ (number.hash(seed + 1) % 100 == 0) for seed, name in enumerate(names)}
    table = pl.select(id=number.cast(pl.String), **columns)
    table.write_parquet(path)
    first, second = table["arm0"], table["arm1"]
    return names, {"gained": (~first & second).sum(), "lost": (first & ~second).sum()}


def long_texts(folder, rows, length):
    with (folder / "long.jsonl").open("w") as file:
        for number in range(rows):
            span = {"start": length // 2, "end": length // 2 + 9}
            text = (f"word{number} and more " * (length // 10))[:length]
            file.write(json.dumps({"id": number, "text": text, "verdict": True, "spans": [span]}) + "\n")
