"""Agreement between reviewers, beyond chance. It is undefined where only one label was ever used."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def cohen_kappa(table: Sequence[Sequence[int]]) -> float | None:
    """For two reviewers. `table[i][j]` counts the rows that the first gave label i and the second label j."""
    if any(len(line) != len(table) for line in table):
        raise ValueError("the table needs the same labels down and across")
    total = sum(map(sum, table))
    agreed = sum(line[index] for index, line in enumerate(table))
    by_chance = sum(sum(line) * sum(column) for line, column in zip(table, zip(*table, strict=True), strict=True))
    if by_chance == total * total:
        return None
    return (agreed * total - by_chance) / (total * total - by_chance)


def krippendorff_alpha(units: Iterable[Sequence[Hashable | None]]) -> float | None:
    """Nominal alpha. A unit is the labels that one row was given, with None for a reviewer who gave none."""
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for unit, rows in Counter(map(tuple, units)).items():
        labels = Counter(label for label in unit if label is not None)
        if labels.total() > 1:
            observed += rows * _unlike_pairs(labels) / (labels.total() - 1)
            totals.update({label: times * rows for label, times in labels.items()})
    expected = _unlike_pairs(totals)
    return 1 - observed * (totals.total() - 1) / expected if expected else None


def _unlike_pairs(labels: Counter[Hashable]) -> int:
    return labels.total() ** 2 - sum(times * times for times in labels.values())
