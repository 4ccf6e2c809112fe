import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.stats.distributions import normal_cdf, normal_critical, t_critical, t_two_sided
from workbench.stats.summary import Summary

degrees = st.floats(0, 7).map(lambda power: 10**power)
alphas = st.floats(1e-6, 0.9)


@given(st.integers(-3000, 3000), degrees)
def test_t_tails_agree_with_scipy(hundredths, df):
    t = hundredths / 100
    assert t_two_sided(t, df) == pytest.approx(2 * stats.t.sf(abs(t), df), rel=1e-7, abs=0)


@given(degrees, alphas)
def test_t_critical_agrees_with_scipy(df, alpha):
    assert t_critical(df, alpha) == pytest.approx(stats.t.isf(alpha / 2, df), rel=1e-7)


def test_extreme_t_values():
    assert [t_two_sided(t, 3) for t in (0.0, 1e-200, 1e200, float("inf"))] == [1, 1, 0, 0]


@given(alphas)
def test_normal_agrees_with_scipy(alpha):
    assert normal_critical(alpha) == pytest.approx(stats.norm.isf(alpha / 2))
    assert normal_cdf(-normal_critical(alpha)) == pytest.approx(alpha / 2)


def test_a_summary_leaves_out_what_was_not_measured():
    assert Summary.of([1, None, float("nan"), 3]) == (2, 2, 2)
    assert Summary.of([None]) == (0, None, None)
    assert Summary.of([4]) == (1, 4, None)
    assert Summary.of([0.1] * 3) == (3, 0.1, 0)


def test_the_package_needs_only_the_standard_library():
    script = """
import importlib, pkgutil, sys
before = set(sys.modules)
import workbench.stats
for module in pkgutil.iter_modules(workbench.stats.__path__, "workbench.stats."):
    importlib.import_module(module.name)
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["workbench"]
