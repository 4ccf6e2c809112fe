"""The ways in which people write booleans, numbers and missing values, and SQL that recognises them."""

from collections.abc import Iterable
from typing import NamedTuple

from workbench.model import UNMEASURED_STATUSES
from workbench.store.database import Database

# Python writes a tuple of strings as SQL writes a list, so these go into queries as they are.
TRUE_WORDS = ("true", "yes", "y", "pass", "passed", "correct", "success", "wahr", "vrai", "✓", "✔", "✅", "1", "1.0")
FALSE_WORDS = (
    *("false", "no", "n", "fail", "failed", "incorrect", "failure"),
    *("falsch", "faux", "✗", "✘", "❌", "0", "0.0"),
)
MISSING_CATEGORY = ("", "n/a", "#n/a", "nan", "null")
MISSING_NUMBER = (
    *MISSING_CATEGORY,
    *("na", "n.a.", "<na>", "none", "-", "–", "—", "inf", "-inf", "infinity", "-infinity", "skip"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?"),
    *sorted(UNMEASURED_STATUSES),
)

_CELLS_A_QUERY = 500_000

# No leading zeros and at most 18 digits: anything else is a code, which a number would change.
_INTEGER = r"[+-]?(0|[1-9]\d{0,17})"
_EXPONENT = r"(e[+-]?\d{1,2}|e-\d{3})?"
_PLAIN_NUMBER = rf"({_INTEGER}(\.\d*)?|[+-]?\.\d+){_EXPONENT}"  # 1234.5
_DECIMAL_COMMA = rf"({_INTEGER}|[+-]?[1-9]\d{{0,2}}([. ]\d{{3}})+)(,\d+)?{_EXPONENT}"  # 1.234,5
_DECIMAL_POINT = rf"({_INTEGER}|[+-]?[1-9]\d{{0,2}}([, ]\d{{3}})+)(\.\d+)?{_EXPONENT}"  # 1,234.5
_FRACTION = r"((?:0|[1-9]\d{0,8})(?:\.\d{1,8})?) ?(?:/| of | out of ) ?(0|[1-9]\d{0,8})"  # 2/3, 4.5 out of 5
_QUANTITY = rf"[$€£¥]? ?({_PLAIN_NUMBER}|{_DECIMAL_POINT})( ?[%$€£]| ?[mµn]?s| [a-z/]{{1,7}})?"  # $5, 12 ms


class CellCounts(NamedTuple):
    """How many of a column's cells can be read in each way. One cell may fit several."""

    missing: int
    present: int
    booleans: int
    plain_numbers: int
    integers: int
    decimal_comma_numbers: int
    decimal_point_numbers: int
    quantities: int
    fractions: int
    shares: int
    """Fractions of at most 1, with a bare 0 or 1."""
    odd_cell: str | None
    """An example of a cell that is neither a plain number nor a boolean."""

    def all_are(self, fitting: int) -> bool:
        """Whether one of the counts covers every cell that is present, and there are some."""
        return self.present > 0 and fitting == self.present

    @property
    def are_booleans(self) -> bool:
        """Ones and zeros alone are numbers."""
        return self.all_are(self.booleans) and self.plain_numbers < self.present


class CellCounter:
    """Counts the cells of the columns of `source`, many at once where the table is short: a query has a fixed cost."""

    def __init__(self, db: Database, source: str, columns: list[str], rows: int) -> None:
        self._db = db
        self._source = source
        self._columns = columns
        self._columns_a_query = max(1, _CELLS_A_QUERY // max(rows, 1))
        self._counts: dict[str, CellCounts] = {}

    def counts(self, column: str) -> CellCounts:
        if column not in self._counts:
            start = self._columns.index(column)
            columns = self._columns[start : start + self._columns_a_query]
            self._counts.update(_count_cells(self._db, self._source, columns))
        return self._counts[column]

    def decimal_mark(self, columns: Iterable[str]) -> str | None:
        """The mark that these columns use, going by the ones that can be read in only one way."""
        marks = set()
        for column in columns:
            counts = self.counts(column)
            comma_fits = counts.all_are(counts.decimal_comma_numbers)
            point_fits = counts.all_are(counts.decimal_point_numbers)
            if comma_fits and not point_fits:
                marks.add(",")
            if point_fits and not comma_fits:
                marks.add(".")
        return marks.pop() if len(marks) == 1 else None


def _count_cells(db: Database, source: str, columns: list[str]) -> dict[str, CellCounts]:
    is_present = f"word NOT IN {MISSING_NUMBER}"
    is_boolean = f"(word IN {TRUE_WORDS} OR word IN {FALSE_WORDS})"
    is_plain_number = _matches("word", _PLAIN_NUMBER)
    is_fraction = _matches("word", _FRACTION)
    part, whole = fraction_sql("word")
    conditions = [
        f"NOT {is_present}",
        is_present,
        is_boolean,
        is_plain_number,
        _matches("word", _INTEGER),
        _matches("word", _DECIMAL_COMMA),
        _matches("word", _DECIMAL_POINT),
        _matches("word", _QUANTITY),
        is_fraction,
        f"CASE WHEN {is_fraction} THEN {part} <= {whole} ELSE word IN ('0', '1') END",
    ]
    counts = ", ".join(f"coalesce(sum(times) FILTER ({condition}), 0)" for condition in conditions)
    odd_cell = f"min(cell) FILTER ({is_present} AND NOT {is_boolean} AND NOT {is_plain_number})"
    strings = [f"{column}::VARCHAR" for column in columns]
    if len(columns) == 1:
        cells = f"SELECT 0 AS number, {strings[0]} AS cell FROM {source}"
    else:
        cells = f"SELECT unnest(range({len(columns)})) AS number, unnest([{', '.join(strings)}]) AS cell FROM {source}"
    # Grouping first tries the patterns once for each different cell.
    different = (
        f"SELECT number, cell, {word_sql('cell')} AS word, count(*) AS times FROM ({cells}) GROUP BY number, cell"
    )
    rows = db.rows(f"SELECT {counts}, {odd_cell} FROM ({different}) GROUP BY number ORDER BY number")
    return {column: CellCounts(*row) for column, row in zip(columns, rows, strict=True)}


def word_sql(sql: str) -> str:
    """SQL for a value trimmed and in lower case, with ASCII for its minus sign, spaces and digits."""
    typed = "−\u00a0\u202f\t\r\n０１２３４５６７８９．"
    in_ascii = "-     0123456789."
    return f"lower(trim(translate({sql}::VARCHAR, '{typed}', '{in_ascii}')))"


def fraction_sql(word: str) -> tuple[str, str]:
    """SQL for the two numbers of a fraction. Both are null for anything else."""
    part, whole = (f"try_cast(regexp_extract({word}, '^{_FRACTION}$', {group}) AS DOUBLE)" for group in (1, 2))
    return part, whole


def canonical_sql(sql: str) -> str:
    """SQL for a value in a form that is equal for `yes`, `true` and `1`, or for `18` and `18.0`."""
    word = word_sql(sql)
    return (
        f"(CASE WHEN {word} IN {TRUE_WORDS} THEN '1' "
        f"WHEN {word} IN {FALSE_WORDS} THEN '0' "
        f"WHEN {_matches(word, _INTEGER)} THEN {word}::BIGINT::VARCHAR "
        f"WHEN {_matches(word, _PLAIN_NUMBER)} THEN regexp_replace({word}::DOUBLE::VARCHAR, '\\.0$', '') "
        f"ELSE trim({sql}::VARCHAR, ' \t\r\n') END)"
    )


def _matches(sql: str, pattern: str) -> str:
    return f"regexp_full_match({sql}, '{pattern}')"
