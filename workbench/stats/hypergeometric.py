"""The chance of `hits` marked rows among `drawn`, taken without replacement. Everything is a natural logarithm."""

from math import lgamma, log, log1p, pi

_NEGLIGIBLE = 1e-16
_SMALL_REMAINDERS = (0.0, *(lgamma(k + 1) - k * log(k) + k for k in range(1, 30)))


def log_pmf(population: int, marked: int, drawn: int, hits: int) -> float:
    """log P(X = hits), which must be possible.

    A difference of lgammas keeps only seven digits at ten million rows, too few to tell neighbouring bounds apart.
    With Stirling's leading terms cancelled by hand, what remains compares each cell with its expected count.
    """
    unmarked, left = population - marked, population - drawn
    total = _remainder(marked) + _remainder(unmarked) + _remainder(drawn) + _remainder(left) - _remainder(population)
    for cell, margins in (
        (hits, marked * drawn),
        (drawn - hits, unmarked * drawn),
        (marked - hits, marked * left),
        (left - marked + hits, unmarked * left),
    ):
        if cell:
            total -= _remainder(cell) + cell * log1p((cell * population - margins) / margins)
    return total


def log_upper_tail(population: int, marked: int, drawn: int, hits: int) -> float:
    """log P(X >= hits), for a possible `hits` that is not far below the mode."""
    marked_left, unmarked_drawn = float(marked - hits), float(drawn - hits)
    marked_drawn, unmarked_left = hits + 1.0, population - marked - unmarked_drawn + 1.0
    total = term = 1.0
    while term > _NEGLIGIBLE:
        term *= marked_left * unmarked_drawn / (marked_drawn * unmarked_left)
        total += term
        marked_left -= 1.0
        unmarked_drawn -= 1.0
        marked_drawn += 1.0
        unmarked_left += 1.0
    return log_pmf(population, marked, drawn, hits) + log(total)


def _remainder(k: int) -> float:
    """log k! − (k log k − k)."""
    if k < len(_SMALL_REMAINDERS):
        return _SMALL_REMAINDERS[k]
    square = 1 / (k * k)
    return 0.5 * log(2 * pi * k) + (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / k
