from itertools import combinations
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.stats.repeats import expected_disagreements, pass_k

runs = st.lists(st.booleans(), min_size=2, max_size=6)


@given(runs, st.integers(1, 2))
def test_pass_k_matches_enumeration(outcomes, k):
    picks = list(combinations(outcomes, k))
    expected = (mean(map(all, picks)), mean(map(any, picks)), 3, 4)
    assert pass_k({(sum(outcomes), len(outcomes)): 3, (0, k - 1): 4}, k) == pytest.approx(expected)


def test_pass_k_without_enough_repeats_is_undefined():
    assert pass_k({(2, 2): 5}, 3) == (None, None, 0, 5)


@given(runs, runs)
def test_expected_disagreements_match_every_way_to_deal_the_repeats(a, b):
    deals = combinations(a + b, len(a))
    expected = 7 * mean(sum(deal) * len(b) != (sum(a + b) - sum(deal)) * len(a) for deal in deals)
    assert expected_disagreements({(sum(a), len(a), sum(b), len(b)): 7, (1, 3, 0, 0): 9}) == pytest.approx(expected)


def test_single_runs_say_nothing_of_noise():
    assert expected_disagreements({(1, 1, 0, 1): 4}) is None
    assert expected_disagreements({}) is None
