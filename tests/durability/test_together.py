"""Several processes at work in one store."""

import json
from contextlib import ExitStack

from tests.durability.forms import IS_LONG
from tests.durability.processes import Child, command
from tests.durability.victims import keep_labelling
from tests.store.support import arm_names, labels_in, queue_names, study, write_arm
from tests.terminal import Terminal

LABELS = 1000 if IS_LONG else 10


def test_eight_reviewers_an_import_an_export_and_the_doctor_at_once(wb):
    study(wb, rows=40)
    lines = [["import", write_arm(wb, "b", 41, says="anew ")], ["export", "q", "-o", "out.jsonl", "--all"], ["doctor"]]
    with ExitStack() as stack:
        reviewers = {f"reviewer{n}": stack.enter_context(Child(keep_labelling, f"reviewer{n}", n)) for n in range(8)}
        said = {name: [child.hear(), child.hear()] for name, child in reviewers.items()}

        def listen():
            for name, child in reviewers.items():
                said[name] += [child.hear(), child.hear()]

        others = [stack.enter_context(Child(command, *line)) for line in lines]
        while any(child.wait(0.02) is None for child in others) or len(said["reviewer0"]) < 2 * LABELS:
            listen()
        assert [child.wait() for child in others] == [0, 0, 0]
        for name, child in reviewers.items():
            said[name] += child.stop()
    for name, words in said.items():
        saved = {row: label for stage, row, label in words if stage == "saved"}
        _, row, in_flight = words[-1]
        assert labels_in(wb.store.root, reviewer=name) in (saved, saved | {row: in_flight})
    wb.run("verify", "out.jsonl")
    exported = [json.loads(line) for line in (wb.folder / "out.jsonl").read_text().splitlines()]
    assert {line["reviewer"] for line in exported} - {None} == set(reviewers)
    assert wb.store.catalogue().corpus("rows").rows == 41
    wb.run("doctor")


def test_imports_and_queues_that_race_all_land_once(wb):
    def race(lines):
        with ExitStack() as stack:
            children = [stack.enter_context(Child(command, *line)) for line in lines]
            assert [child.wait() for child in children] == [0] * len(lines)

    race([["import", write_arm(wb, name), "--corpus", "rows"] for name in "abc"])
    race([["queue", "q", "a", "b"]] * 3)
    assert (sorted(arm_names(wb)), queue_names(wb)) == (["a", "b", "c"], ["q"])
    wb.run("doctor")


def test_one_reviewer_in_two_terminals(wb):
    study(wb)
    with Terminal("review", "q", cwd=wb.folder) as left, Terminal("review", "q", cwd=wb.folder) as right:
        for terminal in (left, right):
            terminal.wait_for("question 0.")
        left.send("11")
        left.wait_for("2 of 6 read")
        right.send("2")
        assert "2 of 6 read" in right.wait_for(lambda text: "saved: b-right" in text and "question 2." in text)
        assert labels_in(wb.store.root) == {"r0": "b-right", "r1": "a-right"}
        left.send("U")
        left.wait_for("saved: undone")
    assert labels_in(wb.store.root) == {"r0": "a-right", "r1": "a-right"}
    assert wb.json("report", "q")["read"] == 2
