"""A screen of settings, each changed by Enter, under a button that needs none of them changed."""

from collections.abc import Callable, Mapping
from functools import partial

from workbench.errors import WorkbenchError
from workbench.tui.browse.board import SheetScreen
from workbench.tui.browse.chooser import choose
from workbench.tui.browse.page import Cell, Spot, shortened
from workbench.tui.browse.working import explained

Setting = list[Cell]

_NAMES, _NOTES = 22, 52
_NOTES_FROM = 116
"""On a narrower screen, only the footer has the note."""


def comma_separated(typed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, typed.split(","))))


class FormScreen(SheetScreen):
    """Each method gives a line for `Page.table`: the setting's name, its value and a note on it."""

    def typed(self, name: str, value: str, unset: str, use: Callable[[str], object], note: str = "") -> Setting:
        def accept(text: str) -> None:
            try:
                use(text.strip())
            except WorkbenchError as error:
                raise WorkbenchError(explained(error)) from error

        edit = partial(self.ask, f"{name.capitalize()}:", accept, value, "set it; with nothing, the default")
        return self._setting(name, value or unset, bool(value), edit, note)

    def chosen(
        self, name: str, value: str, choices: Mapping[str, str], use: Callable[[str], object], note: str = ""
    ) -> Setting:
        edit = partial(choose, self, name.capitalize(), choices, use, value)
        return self._setting(name, value or choices[""], value != next(iter(choices)), edit, note)

    def switch(self, name: str, on: bool, use: Callable[[bool], object], note: str = "") -> Setting:
        return self._setting(name, "yes" if on else "no", on, partial(use, not on), note)

    def _setting(self, name: str, shown: str, is_set: bool, edit: Callable[[], object], note: str) -> Setting:
        width = self.app.size.width
        noted = width >= _NOTES_FROM
        text = shortened(shown, width - _NAMES - _NOTES * noted)
        spot = Spot(text, f"changes {name}: {note}", edit, "key" if is_set else "", name)
        return [name, spot, (note * noted, "dim")]
