import gc
import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from workbench.cli.main import main
from workbench.store.store import Store

SHARED = Path(__file__).resolve().parents[2] / "shared"

# As the program does. Looking for garbage less often saves a twentieth of the time.
gc.set_threshold(100_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference files in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.delenv("WORKBENCH_STORE", raising=False)
    monkeypatch.setenv("WORKBENCH_REVIEWER", "tester")


@dataclass
class Ran:
    code: int
    out: str
    err: str


class Workbench:
    """The command line, run in this process, in an empty folder of its own."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def run(self, *arguments, code=0):
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        ran = Ran(ended.value.code or 0, *self._capsys.readouterr())
        assert code is None or ran.code == code, ran
        return ran

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, "--json", code=code).out)

    def refused(self, *arguments):
        """The message of a command that must exit 2."""
        return self.run(*arguments, code=2).err

    def write(self, name, records):
        """A file of JSON Lines, or of the string given."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = records if isinstance(records, str) else "".join(json.dumps(record) + "\n" for record in records)
        path.write_text(text, encoding="utf-8")
        return path

    def arms(self, **verdicts):
        """Import one arm for each list of verdicts, over the rows r0, r1 and so on."""
        for name, values in verdicts.items():
            self.write(
                f"{name}.jsonl", ({"id": f"r{n}", "text": f"text {n}", "verdict": v} for n, v in enumerate(values))
            )
        return self.json("import", *(f"{name}.jsonl" for name in verdicts))

    @property
    def store(self):
        return Store(self.folder / ".workbench")


@pytest.fixture
def wb(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Workbench(tmp_path, capsys)
