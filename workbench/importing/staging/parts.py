"""Staging one part of one source: a stretch of a plain file, or all of a file in a known format."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.importing.roles.field_roles import Roles
from workbench.importing.staging.batch import batch_of_records
from workbench.importing.staging.scratch_writer import ScratchWriter
from workbench.importing.staging.split_by_roles import batches_of_chunk
from workbench.importing.staging.staged import StagedPart, StagingOptions
from workbench.model import Record
from workbench.readers.sources import Recognised, Reject, Table

Advance = Callable[[int], None]
"""Told how many more bytes have been read."""

_MOST_RECORDS_A_BATCH = 500
_MOST_SOURCE_BYTES_HELD = 4_000_000


@dataclass(frozen=True)
class TablePart:
    """A job that can be pickled and sent to a worker process."""

    table: Table
    roles: Roles
    index: int
    part_count: int
    options: StagingOptions

    def stage(self, advance: Advance) -> StagedPart:
        table = self.table
        writer = ScratchWriter(self.options, str(table.path), typed=table.typed, decimal_comma=table.decimal_comma)
        part = StagedPart()
        for chunk in table.chunks_as_stored(self.index, self.part_count):
            writer.add_all(batches_of_chunk(chunk, self.roles, part.survey, str(table.path)))
            part.rejects += sorted(chunk.rejects, key=lambda reject: reject.line or 0)
            part.last_line = chunk.last_line
            advance(chunk.size)
            del chunk  # The next one then takes over its memory, which is still in the processor's cache.
            if part.rejects and not self.options.skip_bad:
                break
        writer.flush()
        part.arms = writer.arms
        part.volume_checksums = writer.volume_checksums()
        part.notices = table.notices
        return part


def stage_recognised(source: Recognised, options: StagingOptions, advance: Advance) -> StagedPart:
    writer = ScratchWriter(options, str(source.path), typed=True, decimal_comma=False)
    part = StagedPart()
    held_by_arm: dict[str | None, list[Record]] = {}
    bytes_reported = 0

    def write_held_records() -> None:
        nonlocal bytes_reported
        for arm, records in held_by_arm.items():
            writer.add(batch_of_records(arm, records, part.last_line + 1))
            part.last_line += len(records)
        held_by_arm.clear()
        advance(source.done - bytes_reported)
        bytes_reported = source.done

    for record in source.records():
        if isinstance(record, Reject):
            part.rejects.append(record)
            if options.skip_bad:
                continue
            break
        held = held_by_arm.setdefault(record.arm, [])
        held.append(record)
        bytes_held = source.done - bytes_reported
        if len(held) >= _MOST_RECORDS_A_BATCH or bytes_held > _MOST_SOURCE_BYTES_HELD:
            write_held_records()
    write_held_records()
    writer.flush()
    part.arms = writer.arms
    part.volume_checksums = writer.volume_checksums()
    return part
