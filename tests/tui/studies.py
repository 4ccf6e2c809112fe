"""Small stores for the browsing screens."""

import json

from workbench.importing.importer import import_paths
from workbench.importing.options import ImportOptions
from workbench.store.store import Store

HOSTILE = "[/b]\x1b[2J\u202e'\"; --漢"


def imported(folder, arms, configs=None, **options):
    """An arm for each list of records, which get the ids r0, r1 and so on, and a text unless they have one."""
    store = Store(folder / ".workbench")
    for number, (name, records) in enumerate(arms.items()):
        lines = ({"id": f"r{row}", "text": f"question {row}."} | record for row, record in enumerate(records))
        path = folder / f"arm{number}-{options.get('corpus')}.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        settings = {"corpus": "study"} | options
        import_paths(store, [path], ImportOptions(arm=name, config=(configs or {}).get(name, {}), **settings))
    return store


def study(folder):
    """From `old` to `new`, r0 and r1 are lost, r2 to r4 gained, r5 to r8 the same and r9 unmeasured."""
    verdicts = {"old": "1100011001", "new": "001111100-"}

    def record(arm, row, mark):
        verdict = None if mark == "-" else mark == "1"
        tokens = 10 + row * (arm == "new")
        return {"verdict": verdict, "output": f"{arm} says {row}", "topic": "xy"[row % 2], "tokens": tokens}

    arms = {arm: [record(arm, row, mark) for row, mark in enumerate(marks)] for arm, marks in verdicts.items()}
    return imported(folder, arms, {"old": {"fix": False, "model": "m"}, "new": {"fix": True, "model": "m"}})


def hostile(folder):
    """Markup, escapes and quotes in the names of the corpus, arms, fields and settings, and in ids and values."""

    def records(arm):
        return [
            {"id": f"{row}{HOSTILE}", "text": HOSTILE * row, "output": HOSTILE, "verdict": row % 3 == arm}
            | {f"kind{HOSTILE}": HOSTILE * (row % 2), "cost": row * arm}
            for row in range(6)
        ]

    names = [f"{arm}{HOSTILE}" for arm in range(3)]
    configs = {name: {HOSTILE: HOSTILE * arm, "on": arm == 1} for arm, name in enumerate(names)}
    return imported(folder, {name: records(arm) for arm, name in enumerate(names)}, configs, corpus="[red]c'")
