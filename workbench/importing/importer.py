"""Where an import starts: from paths, URLs or data to the sources that `steps.py` imports."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import Notice, WorkbenchError
from workbench.importing.first_counts import FirstCounts, first_counts
from workbench.importing.options import ImportOptions
from workbench.importing.recipe_options import with_recipe
from workbench.importing.result import Imported, ImportRequest
from workbench.importing.staging.read_sources import Progress
from workbench.importing.transcripts import warnings_about_ignored_arm, with_each_session
from workbench.readers.files.downloads import Downloads, is_url
from workbench.readers.recipe_file import Recipe, load_recipe
from workbench.readers.sources import ReadOptions, Source
from workbench.store.publishing import scratch_folder
from workbench.store.store import Store

if TYPE_CHECKING:
    from workbench.importing.steps import ImportSteps

ShowCounts = Callable[[FirstCounts], None]


def no_progress(_done: int, _total: int) -> None:
    pass


def import_paths(
    store: Store,
    places: Sequence[Path | str],
    options: ImportOptions,
    progress: Progress = no_progress,
    show_counts: ShowCounts | None = None,
) -> Imported:
    """Import files and folders, whatever their formats. A string may be a URL.

    `show_counts` is given provisional counts before the import proper, where the files allow.
    """
    from workbench.readers.discover import find_sources

    request = ImportRequest(places, options)
    options, recipe = _with_users_recipe(options)
    with _scratch_folder(store, options) as scratch:
        downloads = Downloads(scratch)
        if any(map(is_url, places)):
            progress(0, 0)
        paths = downloads.local_paths(places)
        try:
            sources, notices = find_sources(paths, _read_options(options, recipe), scratch)
            if options.each_session:
                sources = with_each_session(sources)
            notices += warnings_about_ignored_arm(sources, options)
            if show_counts:
                counts = first_counts(sources, options, scratch)
                if counts:
                    show_counts(counts)
            imported = _steps(store, options, scratch, paths, notices).run(sources, progress)
        except WorkbenchError as error:
            error.place = downloads.with_urls(error.place)
            error.cause = downloads.with_urls(error.cause)
            error.remedy = downloads.with_urls(error.remedy)
            raise
    warnings = [replace(notice, message=downloads.with_urls(notice.message)) for notice in imported.warnings]
    return replace(imported, warnings=warnings, request=request)


def import_data(store: Store, data: object, options: ImportOptions) -> Imported:
    """Import a Polars frame or a list of dicts."""
    from workbench.importing.in_memory import table_of_data

    options, recipe = _with_users_recipe(options)
    with _scratch_folder(store, options) as scratch:
        table = table_of_data(data, _read_options(options, recipe), scratch)
        return _steps(store, options, scratch, [table.path], notices=[]).run([table], no_progress)


def import_sources(
    store: Store, sources: Sequence[Source], options: ImportOptions, progress: Progress = no_progress
) -> Imported:
    """Import records that another part of the program made, such as those of a replay."""
    paths = [source.path for source in sources]
    with _scratch_folder(store, options) as scratch:
        return _steps(store, options, scratch, paths, notices=[]).run(sources, progress)


def _steps(
    store: Store, options: ImportOptions, scratch: Path, paths: Sequence[Path], notices: list[Notice]
) -> "ImportSteps":
    # Loaded late, so that the first counts need not wait for it.
    from workbench.importing.steps import ImportSteps

    return ImportSteps(store, options, scratch, paths, notices)


def _with_users_recipe(options: ImportOptions) -> tuple[ImportOptions, Recipe | None]:
    """The options with those of the recipe, and the recipe itself if there is more to it."""
    if options.recipe is None:
        return options, None
    recipe = load_recipe(Path(options.recipe))
    return with_recipe(options, recipe), None if recipe.is_only_options else recipe


def _read_options(options: ImportOptions, recipe: Recipe | None) -> ReadOptions:
    named_fields = tuple(named.field for named in options.named_fields())
    # Not the verdict: a record that lacks one would take the total of the object round it.
    if options.gold:
        named_fields += (options.gold,)
    return ReadOptions(
        options.format,
        options.records,
        named_fields,
        options.encoding,
        options.columns,
        recipe=recipe,
        names_roles=bool(named_fields),
        verdict=options.verdict,
    )


@contextmanager
def _scratch_folder(store: Store, options: ImportOptions) -> Iterator[Path]:
    if options.dry_run:
        # A dry run must not even create the store.
        with tempfile.TemporaryDirectory(prefix="workbench-") as name:
            yield Path(name)
    else:
        with scratch_folder(store) as folder:
            yield folder
