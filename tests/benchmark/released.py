"""Version 0.1, out of this repository's history. It is the peer where no other tool does the same work."""

import compileall
import subprocess
import sys
from pathlib import Path

NAME = "version 0.1"
COMMIT = "d07da9a"


def install(folder):
    """Returns a function from arguments to its command line."""
    source = folder / "released"
    source.mkdir(exist_ok=True)
    repository = Path(__file__).resolve().parents[2]
    archive = subprocess.run(["git", "archive", COMMIT, "workbench"], cwd=repository, check=True, capture_output=True)
    subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
    compileall.compile_dir(source, quiet=1)
    program = ("env", f"PYTHONPATH={source}", sys.executable, "-P", "-m", "workbench")
    return lambda *arguments: (*program, *arguments, "--store", "store")
