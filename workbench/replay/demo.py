"""The demo: a copy of the bundled study that the user may edit, replayed into a store beside it."""

import shutil
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from workbench.store.events import Shipped
from workbench.store.files import replacing, writing_to
from workbench.store.store import DEFAULT_NAME, Store

CORPUS = "synthetic-stop-hook"
ABLATION = "ablation.toml"
_SHIPPED = "C5"


def demo_folder() -> Path:
    return user_data_path("workbench") / "demo"


def demo_store(root: Path | None = None) -> Store:
    """The store in the demo's folder, `root`. It is made on first use, and after that left as the user has it."""
    root = root or demo_folder()
    store = Store(root / DEFAULT_NAME)
    if not _is_ready(store):
        with writing_to(root):
            root.mkdir(parents=True, exist_ok=True)
            with FileLock(root / ".lock"):
                if not _is_ready(store):
                    _copy_sample(root)
                    _replay(store, root / ABLATION)
    return store


def _is_ready(store: Store) -> bool:
    catalogue = store.catalogue()
    return any(catalogue.shipped(corpus) and catalogue.arms_of(corpus) for corpus in catalogue.corpora)


def _copy_sample(root: Path) -> None:
    package = Path(__file__).resolve().parents[1]
    sample = next(each for each in (package / "sample_data", package.parent / "sample_data") if each.is_dir())
    for source in (sample / ABLATION, sample / "detector.py", *sample.glob("transcripts/*.jsonl")):
        copy = root / source.relative_to(sample)
        if not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            with replacing(copy) as draft:
                shutil.copyfile(source, draft)


def _replay(store: Store, path: Path) -> None:
    from workbench.replay.ablation import load_ablation
    from workbench.replay.plan import plan_arms
    from workbench.replay.run import Run

    ablation = load_ablation(path)
    run = Run(store, ablation, plan_arms(ablation), corpus_name=CORPUS)
    arms = {each.arm.name: each.arm for each in run.replay().arms}
    if arm := arms.get(_SHIPPED):
        store.decisions.append([Shipped(corpus=run.rows.corpus.lineage, arm=arm.lineage, config=arm.config)])
