"""Append-only JSON Lines, one file per writing process, so that no writer ever waits for another."""

import json
import os
import threading
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from workbench.errors import Notice
from workbench.store.events import Event
from workbench.store.files import new_uid, now, sync, writing_to

E = TypeVar("E", bound=Event)

_CHECK = b',"crc":"%08x"}'
_CHECK_SIZE = len(_CHECK % 0)


def _encode(event: Event) -> bytes:
    # msgspec can't write a lone surrogate, and a note may hold one.
    body = json.dumps(msgspec.to_builtins(event), separators=(",", ":"), allow_nan=False).encode()[:-1]
    return body + _CHECK % zlib.crc32(body) + b"\n"


class Journal(Generic[E]):
    """The events in the files `NAME-*.jsonl`, in the order in which this process learnt of them."""

    def __init__(self, folder: Path, name: str, event_type: Any, prepare: Callable[[], None]) -> None:
        self.folder, self.name = folder, name
        self.events: list[E] = []
        self.damage: list[Notice] = []
        self._event_type, self._prepare = event_type, prepare
        self._decoder: msgspec.json.Decoder[E] = msgspec.json.Decoder(event_type)
        self._read_to: dict[str, tuple[int, int]] = {}
        self._known: set[tuple[str, int]] = set()
        self._counter = self._sequence = 0
        self._writer = ""
        self._lock = threading.RLock()

    def refresh(self) -> None:
        """Read what any process has added since the last call."""
        with self._lock:
            try:
                entries = [entry for entry in os.scandir(self.folder) if self._is_mine(entry.name)]
            except (FileNotFoundError, NotADirectoryError):
                return
            for entry in entries:
                try:
                    if entry.stat().st_size > self._read_to.get(entry.name, (0, 0))[0]:
                        self._read_on(Path(entry.path))
                except OSError as error:
                    self._report(f"{entry.path} can't be read: {error.strerror}")

    def in_order(self) -> list[E]:
        """Every event, in the order that all copies of the journal agree on."""
        self.refresh()
        return sorted(self.events, key=lambda event: event.order)

    def append(self, events: Sequence[E], *, durable: bool = True) -> None:
        """Return once the events are on disk. Those that aren't `durable` get there with the next that is."""
        with self._lock, writing_to(self.folder):
            self.refresh()
            try:
                self._write(events, durable)
            except OSError:
                self._writer = ""  # The file may now end in a torn line, so nothing more goes after it.
                raise
            self._counter += len(events)
            self._sequence += len(events)
            self._known.update((event.writer, event.sequence) for event in events)
            self.events.extend(events)

    def _write(self, events: Sequence[E], durable: bool) -> None:
        is_new = not self._writer
        if is_new:
            self._prepare()
            self.folder.mkdir(exist_ok=True)
            self._writer, self._sequence = new_uid(), 0
        at = now()
        for step, event in enumerate(events, 1):
            event.writer, event.at = self._writer, at
            event.sequence, event.counter = self._sequence + step, self._counter + step
        path = self.folder / f"{self.name}-{self._writer}.jsonl"
        data = b"".join(map(_encode, events))
        # Opened anew each time: a file that was moved or removed must fail, not swallow labels.
        flags = os.O_WRONLY | os.O_APPEND | (os.O_CREAT | os.O_EXCL if is_new else 0)
        with os.fdopen(os.open(path, flags, 0o666), "ab") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if is_new:
            sync(self.folder)
            sync(self.folder.parent)
        offset, lines = self._read_to.get(path.name, (0, 0))
        self._read_to[path.name] = offset + len(data), lines + len(events)

    def _is_mine(self, file_name: str) -> bool:
        return file_name.startswith(f"{self.name}-") and file_name.endswith(".jsonl")

    def _read_on(self, path: Path) -> None:
        offset, line_number = self._read_to.get(path.name, (0, 0))
        with path.open("rb") as file:
            file.seek(offset)
            for line in file:
                if not line.endswith(b"\n"):
                    break  # Torn by a crash, or still being written.
                offset, line_number = offset + len(line), line_number + 1
                try:
                    event = self._decode(line.rstrip())
                except (ValueError, msgspec.MsgspecError) as error:
                    self._report(f"{path}, line {line_number}, is damaged and was passed over: {error}")
                    continue
                if (key := (event.writer, event.sequence)) not in self._known:
                    self._known.add(key)
                    self._counter = max(self._counter, event.counter)
                    self.events.append(event)
        self._read_to[path.name] = offset, line_number

    def _decode(self, line: bytes) -> E:
        if line[-_CHECK_SIZE:] != _CHECK % zlib.crc32(line[:-_CHECK_SIZE]):
            raise ValueError("its checksum is wrong")
        try:
            return self._decoder.decode(line)
        except msgspec.DecodeError:
            event: E = msgspec.convert(json.loads(line), self._event_type)
            return event

    def _report(self, message: str) -> None:
        notice = Notice("damaged-journal", f"{message}. Run `workbench doctor`.")
        if notice not in self.damage:
            self.damage.append(notice)
