import subprocess
import sys
import zipfile
from pathlib import Path

from tests.terminal import Terminal

ROOT = Path(__file__).resolve().parents[1]


def test_the_wheel_opens_the_demo_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("review_workbench-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        assert {"workbench/py.typed", "workbench/sample_data/ablation.toml"} <= set(archive.namelist())
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": tmp_path / "site"}, "program": sys.executable}
    with Terminal("-c", "import workbench; print('site/workbench' in workbench.__file__)", **options) as terminal:
        terminal.wait_for("True")
    with Terminal("-m", "workbench", "demo", **options) as terminal:
        terminal.wait_for(lambda screen: "synthetic-stop-hook" in screen and "C5" in screen)
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
