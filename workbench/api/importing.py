"""`import`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.api.context import Context
from workbench.errors import WorkbenchError
from workbench.importing import importer
from workbench.importing.options import ImportOptions
from workbench.importing.result import Imported
from workbench.importing.staging.read_sources import Progress


def import_files(
    context: Context,
    paths: Sequence[Path | str],
    options: ImportOptions,
    progress: Progress = importer.no_progress,
    show_counts: importer.ShowCounts | None = None,
) -> Imported:
    if not paths:
        raise WorkbenchError("there is nothing to import", remedy="Name a file or a folder.")
    imported = importer.import_paths(context.store, paths, options, progress, show_counts)
    return _with_what_moved(context, imported)


def import_data(context: Context, data: object, options: ImportOptions) -> Imported:
    return _with_what_moved(context, importer.import_data(context.store, data, options))


def _with_what_moved(context: Context, imported: Imported) -> Imported:
    from workbench.query.versions import movements_of, with_movements

    if imported.dry_run:
        return imported
    movements = movements_of(context.store, [arm for arm in imported.arms if arm.name not in imported.unchanged])
    warnings = with_movements(context.store, imported.warnings, movements)
    return replace(imported, warnings=warnings, moved=[movement.to_json() for movement in movements])
