"""Fieller's interval for the ratio of two means, B / A: every r for which B − r·A is not distinguishable from 0.

There is none from fewer than two values, from no variance, or where A's mean may be 0, as the ratio is then unbounded.
"""

from math import sqrt

from workbench.stats.distributions import t_critical, welch_df
from workbench.stats.summary import Interval, Summary


def fieller(a: Summary, b: Summary, alpha: float = 0.05) -> Interval | None:
    """For independent runs, with Welch's degrees of freedom at the observed ratio."""
    if not a.mean or b.mean is None or a.variance is None or b.variance is None:
        return None
    a_part, b_part = a.variance / a.n, b.variance / b.n
    scaled_a_part = (b.mean / a.mean) ** 2 * a_part
    if not scaled_a_part + b_part:
        return None
    return _solve(a.mean, b.mean, a_part, b_part, 0.0, t_critical(welch_df(scaled_a_part, a.n, b_part, b.n), alpha))


def fieller_paired(a: Summary, b: Summary, covariance: float | None, alpha: float = 0.05) -> Interval | None:
    """For the same rows in both arms, given the sample covariance of their values."""
    if not a.mean or b.mean is None or a.variance is None or b.variance is None or covariance is None:
        return None
    return _solve(a.mean, b.mean, a.variance / a.n, b.variance / a.n, covariance / a.n, t_critical(a.n - 1, alpha))


def _solve(a_mean: float, b_mean: float, a_part: float, b_part: float, shared: float, t: float) -> Interval | None:
    """The parts are the means' variances, and `shared` their covariance."""
    ratio = b_mean / a_mean
    variance = b_part - 2 * ratio * shared + ratio * ratio * a_part
    curvature = a_mean * a_mean - t * t * a_part
    if curvature <= 0 or variance <= 1e-12 * b_part:
        return None
    # Solving for the distance from the observed ratio avoids subtracting large, nearly equal squares.
    skew = t * t * (ratio * a_part - shared) / curvature
    half_width = sqrt(skew * skew + t * t * variance / curvature)
    return ratio + skew - half_width, ratio + skew + half_width
