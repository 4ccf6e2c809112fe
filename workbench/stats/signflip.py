"""The sign-flip test: if the arms were alike, each group's net change would as likely have had the other sign."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import accumulate
from math import comb, exp, fsum, gcd, lgamma, log, sqrt
from typing import NamedTuple

from workbench.stats.distributions import fair_binomial_cdf, normal_cdf

# Multiplications allowed, which keep a test to a few milliseconds.
_EXACT_BUDGET = 30_000
_LARGEST_GROUPS_BUDGET = 2_000
_ROUNDING = 1e-12

_Sizes = list[tuple[int, int]]
"""Each size of net change with its number of groups, largest first."""


class SignFlip(NamedTuple):
    """Where not `exact`, the largest groups were enumerated and the sum of the others taken as normal."""

    p: float
    exact: bool


def sign_flip(nets: Mapping[float, int] | Mapping[int, int]) -> SignFlip:
    """The two-sided p, from the number of groups with each net change. The same nets always give the same p."""
    whole, slack = _as_integers({net: groups for net, groups in nets.items() if net and groups})
    observed = abs(sum(net * groups for net, groups in whole)) - slack
    if observed <= 0:
        return SignFlip(1.0, exact=True)
    by_size: Counter[int] = Counter()
    for net, groups in whole:
        if net:
            by_size[abs(net)] += groups
    sizes = sorted(by_size.items(), reverse=True)
    exact = _exact_tail(sizes, observed)
    tail = _approximate_tail(sizes, observed) if exact is None else exact
    return SignFlip(min(1.0, 2 * tail), exact=exact is not None)


def _as_integers(nets: dict[float, int]) -> tuple[list[tuple[int, int]], int]:
    """The nets on a scale that makes them whole, and by how much rounding may have parted two equal sums."""
    largest = max(map(abs, nets), default=0)
    if scale := _common_denominator(sorted(nets), largest):
        return [(round(net * scale), groups) for net, groups in nets.items()], 0
    return [(round(net / largest / _ROUNDING), groups) for net, groups in nets.items()], sum(nets.values())


def _common_denominator(nets: list[float], largest: float) -> int | None:
    """Means of repeats are small fractions. Restoring them makes equal sums coincide, so there are few to list."""
    from fractions import Fraction

    def is_whole(net: float, scale: int) -> bool:
        return abs(net * scale - round(net * scale)) <= _ROUNDING * largest * scale

    scale = 1
    for net in nets:
        if not is_whole(net, scale):
            scale *= Fraction(net * scale).limit_denominator(1000).denominator
            if scale > 1_000_000 or not is_whole(net, scale):
                return None
    return scale


def _exact_tail(sizes: _Sizes, observed: int) -> float | None:
    """P(sum >= observed), or None if that takes too long. Two halves are listed apart, and meet in the middle."""
    if len(sizes) == 1:
        size, groups = sizes[0]
        return fair_binomial_cdf((size * groups - observed) // (2 * size), groups)
    smaller, larger = {0: 1.0}, {0: 1.0}
    budget = _EXACT_BUDGET
    for size, groups in reversed(sizes):
        budget -= len(smaller) * (groups + 1) + groups
        if budget < 0:
            return None
        smaller, larger = sorted((_add_groups(smaller, size, groups), larger), key=len)
    totals = sorted(larger)
    at_least = [*accumulate((larger[total] for total in reversed(totals)), initial=0.0)][::-1]
    return fsum(chance * at_least[bisect_left(totals, observed - total)] for total, chance in smaller.items())


def _approximate_tail(sizes: _Sizes, observed: int) -> float:
    """A few dominant groups would make the whole sum far from normal, so those are still enumerated."""
    largest = {0: 1.0}
    budget = _LARGEST_GROUPS_BUDGET
    listed = 0
    for size, groups in sizes[:-1]:
        budget -= len(largest) * (groups + 1)
        if budget < 0:
            break
        largest = _add_groups(largest, size, groups)
        listed += 1
    rest = sizes[listed:]
    reach = sum(size * groups for size, groups in rest)
    spread = sqrt(sum(size * size * groups for size, groups in rest))
    half_step = gcd(*(size for size, _ in rest))

    def rest_reaches(needed: int) -> float:
        attainable = needed + (reach - needed) % (2 * half_step)
        return 0.0 if attainable > reach else normal_cdf((half_step - attainable) / spread)

    return fsum(chance * rest_reaches(observed - total) for total, chance in largest.items())


def _add_groups(chances: dict[int, float], size: int, groups: int) -> dict[int, float]:
    """The distribution of a sum after adding `groups` nets of plus or minus `size`."""
    after: dict[int, float] = defaultdict(float)
    # Further than 40 standard deviations out, a chance is too small for a float.
    fewest = max(0, groups // 2 - int(20 * sqrt(groups)))
    for positive in range(fewest, groups - fewest + 1):
        shift, weight = size * (2 * positive - groups), _fair_binomial_pmf(positive, groups)
        for total, chance in chances.items():
            after[total + shift] += chance * weight
    return after


def _fair_binomial_pmf(heads: int, tosses: int) -> float:
    if tosses <= 64:
        return comb(tosses, heads) / (1 << tosses)
    return exp(lgamma(tosses + 1) - lgamma(heads + 1) - lgamma(tosses - heads + 1) - tosses * log(2))
