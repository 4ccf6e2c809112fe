"""Rows that were run several times, on a two-valued measure. Only measured repeats count."""

from collections.abc import Mapping
from math import comb, exp, fsum
from typing import NamedTuple

from workbench.stats.hypergeometric import log_pmf


class PassK(NamedTuple):
    """pass^k and pass@k over the `rows` with at least k repeats; the others are `excluded`."""

    all_pass: float | None
    any_pass: float | None
    rows: int
    excluded: int


def pass_k(tallies: Mapping[tuple[int, int], int], k: int) -> PassK:
    """The chances that all, and that any, of k repeats pass, from the rows with each (passes, repeats)."""
    usable = [(passes, repeats, rows) for (passes, repeats), rows in tallies.items() if repeats >= k]
    counted = sum(rows for _, _, rows in usable)
    excluded = sum(tallies.values()) - counted
    if not counted:
        return PassK(None, None, 0, excluded)
    all_pass = fsum(rows * comb(passes, k) / comb(repeats, k) for passes, repeats, rows in usable)
    all_fail = fsum(rows * comb(repeats - passes, k) / comb(repeats, k) for passes, repeats, rows in usable)
    return PassK(all_pass / counted, 1 - all_fail / counted, counted, excluded)


def expected_disagreements(tallies: Mapping[tuple[int, int, int, int], int]) -> float | None:
    """On how many rows two arms' means would differ if each row's repeats were dealt to the arms at random.

    `tallies` has the rows with each (A's passes, A's repeats, B's passes, B's repeats). Rows unmeasured in an arm are
    not compared. None where no compared row was repeated, since then nothing tells noise from change.
    """
    paired = [(a + b, a_n, b_n, rows) for (a, a_n, b, b_n), rows in tallies.items() if a_n and b_n and rows]
    if all(a_n == b_n == 1 for _, a_n, b_n, _ in paired):
        return None
    return fsum(rows * _chance_of_unequal_means(passes, a_n, b_n) for passes, a_n, b_n, rows in paired)


def _chance_of_unequal_means(passes: int, a_n: int, b_n: int) -> float:
    if passes in (0, a_n + b_n):
        return 0.0
    even_share, remainder = divmod(passes * a_n, a_n + b_n)
    return 1.0 if remainder else 1 - exp(log_pmf(a_n + b_n, passes, a_n, even_share))
