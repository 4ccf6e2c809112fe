from itertools import permutations
from statistics import mean

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from workbench.stats.agreement import cohen_kappa, krippendorff_alpha


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=20))
def test_kappa_matches_its_definition(pairs):
    by_chance = mean(first == second for first, _ in pairs for _, second in pairs)
    assume(by_chance < 1)
    table = [[pairs.count((i, j)) for j in range(3)] for i in range(3)]
    agreed = mean(first == second for first, second in pairs)
    assert cohen_kappa(table) == pytest.approx((agreed - by_chance) / (1 - by_chance))


@given(st.lists(st.lists(st.sampled_from(["yes", "no", 0, None]), min_size=3, max_size=3), min_size=2, max_size=12))
def test_alpha_matches_its_definition(units):
    pairable = [labels for unit in units if len(labels := [each for each in unit if each is not None]) > 1]
    pooled = [label for labels in pairable for label in labels]
    assume(len(set(pooled)) > 1)
    within = sum(len(labels) * mean(x != y for x, y in permutations(labels, 2)) for labels in pairable) / len(pooled)
    overall = mean(x != y for x, y in permutations(pooled, 2))
    assert krippendorff_alpha(iter(units)) == pytest.approx(1 - within / overall)


def test_agreement_is_undefined_without_two_labels_in_use():
    assert cohen_kappa([]) is None
    assert cohen_kappa([[4, 0], [0, 0]]) is None
    assert krippendorff_alpha([["a", None], [None, "b"], ["a", "a"]]) is None


def test_a_table_that_is_not_square_is_refused():
    with pytest.raises(ValueError, match="same labels"):
        cohen_kappa([[1, 2, 3], [4, 5, 6]])
