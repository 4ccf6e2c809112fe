"""The generated reference cases, at their full size."""

import json
import subprocess
import sys


def case(shared, name, folder):
    subprocess.run([sys.executable, shared / "make_cases.py", name, folder], check=True, capture_output=True)
    return json.loads((folder / "answers.json").read_text())


def test_stop_hook(wb, shared):
    configs = case(shared, "stop-hook", wb.folder)["config"]
    sets = {arm: [f"--set={key}={json.dumps(value)}" for key, value in own.items()] for arm, own in configs.items()}
    wb.run("import", "corpus.jsonl")
    for arm in ("C0", "C1", "C3"):
        wb.run("import", f"{arm}.jsonl", "--verdict", "fire", *sets[arm])
    wb.run("ship", *sets["C4"])
    assert {"shipped-missing", "bundled"} <= {each["code"] for each in wb.json("audit")["findings"]}
    assert "warning (confounded)" in wb.run("compare", "C1", "C3").err

    wb.run("import", "C4.jsonl", "--verdict", "fire", *sets["C4"])
    assert {each["code"] for each in wb.json("audit")["findings"]} == {"never-read"}
    steps = wb.json("compare", "C0", "C1", "C4", "C3")["steps"]
    assert (steps[0]["a_total"], steps[-1]["b_total"]) == (26, 92)
    assert [each["gained"] - each["lost"] for each in steps] == [21, -2, 47]
    assert (steps[1]["lost"], steps[1]["gained"]) == (5, 3)


def test_gate(wb, shared):
    answers = case(shared, "gate", wb.folder)
    for total in (5, 3):
        for report, outcome in answers[f"expecting verdict = {total}"].items():
            wb.run("import", f"{report}.xml")
            wb.run("expect", "task", report, f"verdict = {total}")
            assert wb.json("check", "task", code=int(outcome != "match"))["results"][0]["outcome"] == outcome
