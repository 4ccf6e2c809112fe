from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from workbench.stats.sampling import (
    anytime_bounds,
    fixed_bounds,
    logical_bounds,
    rows_for_width,
)


def chance(population, marked, drawn, hits):
    return Fraction(comb(marked, hits) * comb(population - marked, drawn - hits), comb(population, drawn))


@st.composite
def readings(draw, most_rows, most_drawn):
    population = draw(st.integers(1, most_rows))
    drawn = draw(st.integers(0, min(population, most_drawn)))
    return population, drawn, draw(st.integers(0, drawn))


@pytest.mark.parametrize("alpha", [Fraction(1, 20), Fraction(1, 5), Fraction(1, 2)])
@pytest.mark.parametrize("population", [0, 1, 2, 5, 6, 10, 16, 21])
def test_small_populations_match_exact_fractions_ties_included(population, alpha):
    for drawn in range(population + 1):
        table = [[chance(population, k, drawn, x) for x in range(drawn + 1)] for k in range(population + 1)]
        for hits in range(drawn + 1):
            fixed = [k for k, row in enumerate(table) if min(sum(row[hits:]), sum(row[: hits + 1])) > alpha / 2]
            anytime = [k for k, row in enumerate(table) if (drawn + 1) * row[hits] > alpha]
            assert fixed_bounds(population, drawn, hits, 0, float(alpha)) == (fixed[0], fixed[-1])
            assert anytime_bounds(population, drawn, hits, 0, float(alpha)) == (anytime[0], anytime[-1])


@pytest.mark.parametrize("bounds", [fixed_bounds, anytime_bounds])
@pytest.mark.parametrize("population", [40, 1000, 133_600, 10_000_000])
def test_a_count_exactly_at_the_threshold_is_outside(bounds, population):
    assert bounds(population, 1, 1) == (population // 40 + 1, population)
    assert bounds(population, 1, 0) == (0, population - population // 40 - 1)


@given(readings(10_000_000, 300))
def test_anytime_bounds_are_exact_in_large_populations(reading):
    population, drawn, hits = reading
    low, high = anytime_bounds(*reading)

    def kept(marked):
        return 0 <= marked <= population and (drawn + 1) * chance(population, marked, drawn, hits) > Fraction(1, 20)

    assert [kept(low - 1), kept(low), kept(high), kept(high + 1)] == [False, True, True, False]


@given(readings(100_000, 20_000))
def test_fixed_bounds_agree_with_scipy(reading):
    population, drawn, hits = reading
    low, high = fixed_bounds(*reading, alpha=0.0437)
    tail = 0.0437 / 2
    assert hypergeom.sf(hits - 1, population, low, drawn) > tail
    assert hypergeom.cdf(hits, population, high, drawn) > tail
    assert low == 0 or hypergeom.sf(hits - 1, population, low - 1, drawn) <= tail
    assert high == population or hypergeom.cdf(hits, population, high + 1, drawn) <= tail


def test_a_large_sample_of_ten_million_rows_agrees_with_scipy():
    population, drawn, hits = 10_000_000, 100_000, 41_000
    low, _ = fixed_bounds(population, drawn, hits)
    assert hypergeom.sf(hits - 1, population, low - 1, drawn) <= 0.025 < hypergeom.sf(hits - 1, population, low, drawn)


@pytest.mark.parametrize("marked", [1, 7, 30, 52])
def test_anytime_bounds_cover_a_reader_who_stops_at_the_worst_moment(marked):
    population = 60
    still_covered = {0: 1.0}
    for drawn in range(population):
        after = dict.fromkeys(range(drawn + 2), 0.0)
        for hits, probability in still_covered.items():
            next_is_hit = (marked - hits) / (population - drawn)
            after[hits + 1] += probability * next_is_hit
            after[hits] += probability * (1 - next_is_hit)
        bounds = {hits: anytime_bounds(population, drawn + 1, hits) for hits in after}
        still_covered = {hits: after[hits] for hits, (low, high) in bounds.items() if low <= marked <= high}
    assert still_covered[marked] >= 0.95


@pytest.mark.parametrize("bounds", [fixed_bounds, anytime_bounds])
def test_unsure_rows_count_against_both_ends(bounds):
    assert bounds(500, 60, 20, 7) == (bounds(500, 60, 20)[0], bounds(500, 60, 27)[1])


@pytest.mark.parametrize("counts", [(10, 11, 0, 0), (10, 5, 4, 2), (10, 5, -1, 0), (10, 5, 1, 0, 0.0)])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(ValueError, match=r"can't come from|alpha"):
        anytime_bounds(*counts)


def test_logical_bounds():
    assert logical_bounds(10, 3, 4) == (3, 6)
    with pytest.raises(ValueError, match="can't come from"):
        logical_bounds(10, 6, 5)


@pytest.mark.parametrize("population", [1042, 10_000_000])
def test_rows_for_width_reaches_the_width_and_little_more(population):
    def width_at(size):
        low, high = anytime_bounds(population, size, round(size * 0.3))
        return (high - low) / population

    size = 20 + rows_for_width(population, 20, 6, 0, 0.1, 0.05)
    assert width_at(size) <= 0.1 < width_at(int(size * 0.95))


def test_rows_for_width_at_the_edges():
    assert rows_for_width(1000, 500, 100, 0, 0.5) == 0
    assert rows_for_width(1000, 50, 10, 10, 0.1) is None
    assert rows_for_width(8, 2, 1, 0, 0.0) == 6
    assert rows_for_width(1000, 0, 0, 0, 0.2) == 10 + rows_for_width(1000, 10, 5, 0, 0.2)
