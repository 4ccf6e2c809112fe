"""What people would do without workbench. Each prints the rows gained and lost:  python peers.py NAME"""

import json
import sys


def with_duckdb():
    import duckdb

    joined = "read_json('a.jsonl') a JOIN read_json('b.jsonl') b USING (id)"
    counts = "count(*) FILTER (b.verdict > a.verdict), count(*) FILTER (b.verdict < a.verdict)"
    duckdb.execute("SET enable_progress_bar = false")
    return duckdb.execute(f"SELECT {counts} FROM {joined}").fetchone()


def with_pandas():
    import pandas

    a, b = (pandas.read_json(name, lines=True, engine="pyarrow") for name in ("a.jsonl", "b.jsonl"))
    both = a.merge(b, on="id")
    return int((both.verdict_y > both.verdict_x).sum()), int((both.verdict_y < both.verdict_x).sum())


def with_visidata():
    from visidata import vd

    a, b = (vd.openSource(name) for name in ("a.jsonl", "b.jsonl"))
    for sheet in (a, b):
        vd.sync(sheet.ensureLoaded())
        sheet.setKeys([sheet.column("id")])
    both = a.openJoin([b], jointype="inner")
    vd.sync(both.ensureLoaded())
    first, second = (column for column in both.columns if column.name.endswith("verdict"))
    pairs = [(first.getValue(row), second.getValue(row)) for row in both.rows]
    return pairs.count((False, True)), pairs.count((True, False))


if __name__ == "__main__":
    gained, lost = globals()[f"with_{sys.argv[1]}"]()
    print(json.dumps({"gained": gained, "lost": lost}))
