"""Searching the texts and outputs of rows with a regular expression."""

import time
from collections.abc import Iterable, Iterator

from workbench.document.messages import option_message
from workbench.errors import WorkbenchError
from workbench.model import JsonObject
from workbench.query.literals import RequiredWords, required_words
from workbench.query.patterns import Pattern, Span
from workbench.readers.context_entries import searched_text
from workbench.readers.readable_text import may_read_differently, readable_text
from workbench.store.bulk_texts import BulkReader, JoinedTexts, Places, in_pieces, places_sql
from workbench.store.database import listed
from workbench.store.frames.contexts import LONGEST_FIRST, Contexts
from workbench.store.frames.joined_frame import Frame
from workbench.store.frames.output_frame import OutputFrame
from workbench.store.store import Store
from workbench.store.texts import TextRef, ref_sql

MOST_SECONDS = 5.0
FEWEST_CHARACTERS_A_SECOND = 10_000
"""A search is stopped once it is `MOST_SECONDS` behind this pace, or has spent that long on one text."""
_SECONDS_BETWEEN_CHECKS = 0.1
_BATCH_SIZE = 2048


class Search:
    """A search that gives up on a pattern that is too slow, whether on one text or on many in a row."""

    def __init__(self, pattern: Pattern, *, in_context: bool = False) -> None:
        self._pattern = pattern
        self.in_context = in_context
        self._seconds_left = MOST_SECONDS

    def first_match(self, text: str) -> Span | None:
        """Where the first match starts and ends."""
        earned_seconds = (len(text) + 1) / FEWEST_CHARACTERS_A_SECOND
        seconds = min(self._seconds_left + earned_seconds, MOST_SECONDS)
        started = time.thread_time()
        try:
            span = self._pattern.first_match(text, seconds=seconds)
        except TimeoutError as error:
            raise WorkbenchError(
                f"the pattern is too slow, and was stopped after {MOST_SECONDS:g} seconds",
                place=option_message("grep", repr(self._pattern.source)),
                remedy="Take out any repeat inside a repeat, such as (a+)+, and any .* at its start.",
                code="limit",
            ) from error
        self._seconds_left = max(seconds - (time.thread_time() - started), 0)
        return span

    def matching_positions(self, frame: Frame, condition: str) -> list[int]:
        """Of the rows that meet the SQL `condition`, those whose text or any of whose outputs has a match."""
        positions = self._matching(frame.store, _text_queries(frame, condition))
        return sorted(positions | self._matching_contexts(frame, "r.position", condition))

    def output_condition(self, frame: OutputFrame, condition: str) -> str:
        """SQL for whether an output that meets `condition` has a match, in itself or in the text that it was given."""
        side = frame.unlettered_side
        refs = []
        if frame.given_texts(side):
            refs.append(places_sql(*frame.given_texts(side)))
        if "output" in frame.arms[side].texts:
            refs.append(places_sql(f"{frame.output}.output"))
        position = frame.position_in_records(side)
        queries = [f"SELECT {position}, {ref} FROM {frame.source} WHERE {condition}" for ref in refs]
        positions = self._matching(frame.store, queries) | self._matching_contexts(frame, position, condition)
        return f"{position} IN {listed(sorted(positions), 'INTEGER')}"

    def _matching_contexts(self, frame: Frame, position_sql: str, condition: str) -> set[int]:
        """The rows of a transcript share the start of one document, which is searched once, up to its first match."""
        if not self.in_context:
            return set()
        query = (
            f"SELECT {position_sql}, {ref_sql('r.context')} FROM {frame.source} "
            f"WHERE {condition} AND r.context_size > 0 ORDER BY {LONGEST_FIRST}"
        )
        contexts = Contexts(frame.store.texts)
        searched: list[JsonObject] | None = None
        first_entry = 0
        positions = set()
        for batch in frame.db.batches(query, _BATCH_SIZE):
            for position, stored_ref in batch:
                length = contexts.load(TextRef(*stored_ref))
                if contexts.document is not searched:
                    frame.db.run("SELECT 1")  # Raises if the job was cancelled.
                    searched = contexts.document
                    first_entry = self._first_matching_entry(searched)
                if first_entry < length:
                    positions.add(position)
        return positions

    def _first_matching_entry(self, entries: list[JsonObject]) -> int:
        """Its index or, if there is none, the number of entries."""
        for index, entry in enumerate(entries):
            if self.first_match(searched_text(entry)):
                return index
        return len(entries)

    def _matching(self, store: Store, queries: list[str]) -> set[int]:
        """Each query gives positions and stored texts, which are searched as the reader shows them."""
        positions: set[int] = set()
        words = required_words(self._pattern.source)
        next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        for piece_positions, texts in _read_in_pieces(store, queries):
            for number in _worth_searching(texts, words):
                position = piece_positions[number]
                if position in positions:
                    continue
                text = texts.text(number).decode("utf-8", "surrogatepass")
                if self.first_match(readable_text(text)):
                    positions.add(position)
            if time.monotonic() > next_check:
                store.db.run("SELECT 1")  # Raises if the job was cancelled.
                next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        return positions


def _read_in_pieces(store: Store, queries: list[str]) -> Iterator[tuple[list[int], JoinedTexts]]:
    reader = BulkReader(store)
    for query in queries:
        stored = f"FROM ({query}) AS found(position, volume) WHERE volume IS NOT NULL"
        for positions, *parts in store.db.column_batches(stored, _BATCH_SIZE):
            places = Places(*parts)
            for piece in in_pieces(places.sizes):
                yield positions[piece], reader.joined(places.part(piece))


def _worth_searching(texts: JoinedTexts, words: RequiredWords | None) -> Iterable[int]:
    """Their numbers. The escapes of JSON may hide a word that the reader shows."""
    if words is None:
        return range(len(texts.bounds) - 1)
    return sorted({*words.may_match(texts), *may_read_differently(texts.data, texts.bounds)})


def _text_queries(frame: Frame, condition: str) -> list[str]:
    """Queries that each give a row's position and where one of its texts is stored."""
    candidates = f"FROM {frame.source} WHERE {condition}"
    queries = []
    if frame.shown_texts():
        queries.append(f"SELECT r.position, {places_sql(*frame.shown_texts())} {candidates}")
    for side, arm in enumerate(frame.arms):
        # An arm has a `text` where it was given another than the corpus has.
        for name in ("output", "text"):
            if name in arm.texts:
                queries.append(
                    f"SELECT position, {places_sql(name)} FROM {frame.records(side)} "
                    f"WHERE position IN (SELECT r.position {candidates})"
                )
    return queries
