import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.replay.studies import totals
from workbench.replay.demo import demo_folder, demo_store

SAMPLE = Path(__file__).resolve().parents[2] / "sample_data"


def test_a_newcomer_can_add_an_arm_and_read_what_changed(wb):
    store = demo_store(wb.folder)
    arms = wb.json("arms")
    assert totals(arms, "fire") == {"C0": 26, "C1": 35, "C4": 33, "C3": 48, "C5": 24}
    assert [arm["name"] for arm in arms["arms"] if arm["shipped"]] == ["C5"]
    assert {each["code"] for each in wb.json("audit")["findings"]} == {"never-read"}

    path = wb.folder / "ablation.toml"
    path.write_text(re.sub(r"(?m)^# (?=\[arms|from|set)", "", path.read_text()))
    assert "Next: workbench compare C5 mine" in wb.run("run", "ablation.toml").out
    assert wb.json("queue", "mine", "C5", "mine")["population"] == wb.json("compare", "C5", "mine")["changed"] > 0

    imports = store.catalogue().last_number
    again = demo_store(wb.folder).catalogue()
    assert (again.last_number, [queue.name for queue in again.queues]) == (imports, ["mine"])


def test_the_command_keeps_to_the_data_folder_and_says_that_the_data_is_synthetic(wb):
    command = [sys.executable, "-m", "workbench", "demo"]
    told = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True).stderr
    assert "synthetic" in told
    assert f"cd {demo_folder()}" in told
    assert len(wb.json("arms", "--store", demo_folder() / ".workbench")["arms"]) == 5
    assert not wb.store.root.exists()


def test_the_detector_runs_unchanged_on_real_transcripts(wb, shared):
    shutil.copy(SAMPLE / "detector.py", wb.folder)
    real = shared / "real" / "claude-code"
    wb.write("a.toml", (SAMPLE / "ablation.toml").read_text().replace('"transcripts"', f"'{real}'"))
    report = wb.json("run", "a.toml")
    assert report["rows"] > 0
    assert [(each["measured"], each["unmeasured"]) for each in report["arms"]] == [(report["rows"], 0)] * 5
    assert totals(report, "walked_back")["C5"] > 0
