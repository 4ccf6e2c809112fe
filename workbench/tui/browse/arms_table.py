"""The home screen's table of arms."""

from collections.abc import Callable, Sequence
from functools import partial

from workbench.analysis.arms import ArmSummary
from workbench.analysis.configs import UNSET, same_setting, shown_setting
from workbench.document import figure, percent
from workbench.errors import count, some
from workbench.stats.summary import finite
from workbench.store.manifest import Arm
from workbench.tui.browse.page import Cell, Page, Spot, bar, shortened, width_of_cell
from workbench.tui.browse.study import Study

_WIDEST_SETTING = 24
ListRows = Callable[[Arm, str], object]
"""Lists an arm's rows that are `true`, `unmeasured` or `all`."""


def arms_table(page: Page, study: Study, picked: Sequence[Arm], show: Callable[[Arm], object], rows: ListRows) -> None:
    summaries = [study.summaries.get(arm.name) for arm in study.arms]
    fields = [each.field for each in summaries if each and each.field]
    is_rate = all(field.two_valued for field in fields)
    # Rates are drawn against the highest where all are small, as a detector's are, or no bar would show.
    highest = max((abs(finite(field.mean) or 0) for field in fields), default=0)
    scale = 1 if is_rate and highest > 0.2 else highest
    order = {arm.uid: number for number, arm in enumerate(picked, 1)}
    header: list[Cell] = ["", "arm", "total", "rate" if is_rate else "mean", "", "unmeasured", ""]
    lines: list[list[Cell]] = []
    for arm, summary in zip(study.arms, summaries, strict=True):
        name = shortened(arm.name, max(page.width // 3, 12))
        spot = Spot(name, f"shows all about {arm.name}", partial(show, arm), "bold", f"arm {arm.uid}")
        marks = ["shipped"] * (arm.name in study.shipped) + ["never read"] * (arm.name in study.unread)
        figures = _figures(summary, scale, min(page.width // 10, 24), rows) if summary else ["…", "", "", ""]
        place = f"{order[arm.uid]}●" if arm.uid in order else ""
        lines.append(
            [(place, "key"), spot, *figures, (", ".join(marks), "good" if arm.name in study.shipped else "warning")]
        )
    if not picked:
        header, lines = header[1:], [line[1:] for line in lines]
    room = page.width - sum(max(map(width_of_cell, column)) + 2 for column in zip(header, *lines, strict=True))
    titles, configs = _config_columns(study, room)
    left = [at for at, title in enumerate(header) if title in ("", "arm")] + list(
        range(len(header), len(header) + len(titles))
    )
    page.table([*header, *titles], [[*line, *cells] for line, cells in zip(lines, configs, strict=True)], left)
    page.fixed = 1
    first = study.configs[study.arms[0].name]
    if shared := [
        f"{key}={shortened(shown_setting(value), _WIDEST_SETTING)}"
        for key, value in first.items()
        if key not in study.flags
    ]:
        page.paragraph(
            f"{'In every arm' if len(study.arms) > 1 else 'Config'}: {some(shared, page.width // 20)}", "dim"
        )


def _figures(summary: ArmSummary, scale: float, bar_width: int, rows: ListRows) -> list[Cell]:
    arm, field = summary.arm, summary.field
    holes: Cell = ("0", "dim") if field else ("—", "dim")
    if field and summary.unmeasured:
        does = f"lists the {count(summary.unmeasured, 'row')} unmeasured in {arm.name}"
        holes = Spot(
            f"{summary.unmeasured:,}", does, partial(rows, arm, "unmeasured"), "door warning", f"holes {arm.uid}"
        )
    total, mean = (finite(field.total), finite(field.mean)) if field else (None, None)
    if field is None or total is None or mean is None:
        return [("—", "dim"), ("—", "dim"), "", holes]
    which = "true" if field.two_valued else "all"
    does = (
        f"lists the rows of {arm.name}" + f" where {field.name} is {'ever ' * (arm.repeats > 1)}true" * field.two_valued
    )
    spot = Spot(figure(total), does, partial(rows, arm, which), key=f"total {arm.uid}")
    drawn = bar(mean / scale if mean > 0 else None, bar_width)
    return [spot, percent(mean) if field.two_valued else figure(mean), (drawn, "name"), holes]


def _config_columns(study: Study, room: int) -> tuple[list[Cell], list[list[Cell]]]:
    """A column for each flag that differs, if they fit. Otherwise each arm is told as a change to an earlier one."""

    def setting(arm: Arm, flag: str) -> Cell:
        value, first = (study.configs[each.name].get(flag, UNSET) for each in (arm, study.arms[0]))
        text = ("✓" if value else "·") if isinstance(value, bool) else shortened(shown_setting(value), _WIDEST_SETTING)
        return text, "dim" if same_setting(value, first) else "key"

    lines = [[setting(arm, flag) for flag in study.flags] for arm in study.arms]
    if sum(max(map(width_of_cell, column)) + 2 for column in zip(study.flags, *lines, strict=True)) <= room:
        return list(study.flags), lines
    notes = (" ".join(filter(None, study.config_note(arm))) for arm in study.arms)
    return ["config"], [[(shortened(note, max(room - 2, 24)), "key")] for note in notes]
