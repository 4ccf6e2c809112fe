"""`demo`."""

import shlex
import sys

from workbench.cli.options import Reviewer
from workbench.cli.output import progress_bar, tell


def demo(reviewer: Reviewer = None) -> None:
    """Open the app on a small synthetic study, replayed on first use. Your labels are kept.

    \b
    Example:
      workbench demo
    """
    from workbench.replay.demo import ABLATION, demo_store
    from workbench.settings import reviewer_name
    from workbench.tui.app import run_app

    notes: list[str] = []
    with progress_bar("Replaying the synthetic study") as progress:
        progress(0, 0)
        store = demo_store(tell=notes.append)
    try:
        run_app(store, reviewer_name(reviewer))
    finally:
        for note in notes:
            tell(note)
        tell("The demo's data is synthetic. To try an arm of your own:")
        for line in (
            f"cd {shlex.quote(str(store.root.parent))}",
            f"${{EDITOR:-vi}} {ABLATION}    # the last lines say what to try",
            f"workbench run {ABLATION}",
        ):
            print(f"  {line}", file=sys.stderr)
