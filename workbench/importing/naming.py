"""The names of arms and corpora that the user did not name."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError, some
from workbench.importing.options import ImportOptions
from workbench.importing.reading import Member, ReadSource
from workbench.importing.tables import UNNAMED
from workbench.readers.sources import Table


def stem(path: Path) -> str:
    if str(path) == "-":
        return "stdin"
    if path.is_fifo():
        return f"stream-{path.name}" if path.name.isdigit() else path.stem
    if path.is_dir():
        return path.resolve().name
    return (path.with_suffix("") if path.suffix.lower() in (".gz", ".zst", ".zstd") else path).stem


def unused_name(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(each for n in count(2) if (each := f"{name}-{n}") not in taken)


def name_arms(sources: Sequence[ReadSource], options: ImportOptions) -> dict[str, list[Member]]:
    """Each arm's name, and the sources that hold its records."""
    members: list[Member] = [(read, key) for read in sources for key in read.arms if key is not None]
    if options.arm:
        for read in sources:
            if len(keys := [key for key in read.arms if key is not None]) > 1:
                cause = f"--arm names one arm, and this holds {len(keys)}: {some(keys)}"
                raise WorkbenchError(
                    cause, place=str(read.source.path), remedy="Drop --arm, and use `workbench rename`."
                )
        return {options.arm: members} if members else {}
    alike: dict[str, list[Member]] = {}
    for read, key in members:
        alike.setdefault(key or stem(read.source.path), []).append((read, key))
    named: dict[str, list[Member]] = {}
    for name, group in alike.items():
        if len(group) == 1 or _are_shards(group):
            named[unused_name(name, named)] = group
            continue
        labels = _tell_apart([read.source.path for read, _ in group])
        for (read, key), label in zip(group, labels, strict=True):
            own = label if key in (UNNAMED, stem(read.source.path)) else f"{name}@{label}"
            named[unused_name(own, named)] = [(read, key)]
    return named


def _are_shards(group: list[Member]) -> bool:
    """Files that name the same arm in a column are parts of it, as are the tasks of one lm-eval run."""
    if all(isinstance(read.source, Table) and key != UNNAMED for read, key in group):
        return True
    tasks = {read.source.path.name.rpartition("_")[0] for read, _ in group if read.source.format == "lm-eval"}
    configs = [read.info(key).config for read, key in group]
    return len(tasks) == len(group) and all(config == configs[0] for config in configs)


def _tell_apart(paths: list[Path]) -> list[str]:
    """The stem, else the nearest folder, else the file name, that is different for every path."""
    folders = [path.resolve().parent.parts[::-1] for path in paths]
    choices = [
        [stem(path) for path in paths],
        *(list(level) for level in zip(*folders, strict=False)),
        [path.name for path in paths],
        ["/".join(path.resolve().parts[-2:]) for path in paths],
    ]
    return next((names for names in choices if max(Counter(names).values()) == 1), list(map(str, paths)))
