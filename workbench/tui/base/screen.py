"""The base of every screen: keys from the table of actions, a footer, messages and a prompt."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Protocol, cast

from textual import events
from textual.screen import Screen

from workbench.errors import WorkbenchError
from workbench.tui.base import links
from workbench.tui.base.actions import Action
from workbench.tui.base.keys import Keymap, canonical, key_sign
from workbench.tui.base.wording import error_text
from workbench.tui.text.lines import Line
from workbench.tui.text.wrap import wrap_message
from workbench.tui.widgets.key_hints import hint_lines, key_hint
from workbench.tui.widgets.line_widgets import Bar
from workbench.tui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from workbench.store.store import Store

InputEvent = events.Key | events.Paste


def event_clock() -> float:
    """Now, on the clock that Textual stamps events with, which it does not export."""
    return events.Key("", None).time


class ScreenHost(Protocol):
    """What screens need of the app, which they can't import."""

    store: "Store"
    reviewer: str
    keys: Keymap

    def screen_for(self, link: links.Link) -> "ActionScreen": ...

    async def painted(self) -> None: ...

    async def retype(self, held: Sequence[InputEvent]) -> None: ...

    def discard_typed_ahead(self) -> None: ...


class ActionScreen(Screen[None], inherit_bindings=False):
    """List the screen's `SECTIONS` of the table, give it an `action_NAME` method for each, and yield `self.footer`.

    The app hands over one key at a time and waits for the paint, so keys typed ahead reach the right screen in order.
    An action may be async. One that raises WorkbenchError has its reason shown in the footer. A key that is not in
    the table, or that a focused Input wants, goes the usual Textual way.
    """

    SECTIONS: ClassVar[tuple[str, ...]] = ()
    FIRST_HINTS: ClassVar[tuple[str, ...]] = ()
    """The actions whose hints get the room that the required ones leave, before the others do."""
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.prompt: Prompt | None = None
        self.message: tuple[str, str] | None = None
        self.footer = Bar(self._footer_lines, id="footer")

    @property
    def workbench(self) -> ScreenHost:
        """The app, with its `store` and `reviewer`."""
        return cast(ScreenHost, self.app)

    @property
    def is_first_screen(self) -> bool:
        # The bottom of the stack is Textual's own blank screen.
        stack = self.app.screen_stack
        return len(stack) > 1 and stack[1] is self

    # What subclasses may override

    def redraw(self) -> None:
        """Called after every action and accepted prompt: redraw the widgets that it may have changed."""
        self.footer.redraw()

    def displayed(self) -> None:
        """Called after each frame has been sent."""

    def settled(self) -> bool:
        """Whether the next key may come, now that the screen has been painted."""
        return True

    def status(self, width: int) -> list[Line]:
        """The footer's upper lines. By default the message, if there is one."""
        return self.message_lines(width)

    def above_prompt(self, width: int) -> list[Line]:
        """What takes the place of `status` while there is a prompt."""
        return self.message_lines(width) if self.message else []

    def adapt_action(self, action: Action) -> Action | None:
        """The action as it stands now: message_text, or None to leave it out of the footer, help and palette."""
        return action

    def required_hints(self) -> set[str]:
        """The actions whose hints stay in the footer even if that takes more lines."""
        return set()

    def help_notes(self) -> str:
        """What help says below the keys."""
        return ""

    @property
    def is_loading(self) -> bool:
        """Whether the app's first screen has left slow work until after its first paint."""
        return False

    def finish_loading(self) -> None:
        """That work. Keys wait for it."""

    # What subclasses call

    def open_link(self, link: links.Link) -> None:
        """Open another screen. Going back from it returns here."""
        self.app.push_screen(self.workbench.screen_for(link))

    def switch_to(self, link: links.Link) -> "ActionScreen":
        """Open another screen in place of this one."""
        screen = self.workbench.screen_for(link)
        self.app.switch_screen(screen)
        return screen

    def say(self, text: str, roles: str = "") -> None:
        """Show a message in the footer until the next key."""
        self.message = (text, roles)
        self.footer.redraw()

    def show_error(self, error: WorkbenchError) -> None:
        self.say(error_text(error), "bad")

    def ask(
        self,
        label: str,
        accept: Callable[[str], object],
        text: str = "",
        hint: str = "",
        completions: Sequence[str] = (),
    ) -> None:
        """Take a line in the footer. Enter calls `accept`, also with nothing; Escape does not. Tab completes.

        If `accept` raises WorkbenchError the prompt stays open, with the reason above it.
        """
        self.prompt = Prompt(label, accept, text, hint, completions)
        self.footer.redraw()

    def key_of(self, name: str) -> str:
        """The first key of an action, for a message that names it. Without one, the way by the palette."""
        action = next(action for action in self._all_actions() if action.name == name)
        if action.key_list:
            return key_sign(action.key_list[0])
        return f":{name}"

    def available_actions(self) -> dict[str, list[Action]]:
        """The actions that apply now, by section."""
        available = {}
        for section, actions in self._table.items():
            adapted = [self.adapt_action(action) for action in actions]
            available[section] = [action for action in adapted if action]
        return available

    def message_lines(self, width: int) -> list[Line]:
        """At least one line, so that the footer keeps its height."""
        text, roles = self.message or ("", "")
        if not text:
            return [[]]
        return wrap_message(text, roles, width)

    # Keys

    @cached_property
    def _table(self) -> dict[str, list[Action]]:
        return self.workbench.keys.actions((*self.SECTIONS, "Everywhere"))

    def _all_actions(self) -> Iterator[Action]:
        return (action for actions in self._table.values() for action in actions)

    @cached_property
    def _names_by_key(self) -> dict[str, str]:
        return {canonical(key): action.name for action in self._all_actions() for key in action.key_list}

    def action_name_for(self, event: InputEvent) -> str | None:
        if isinstance(event, events.Key):
            return self._names_by_key.get(canonical(event.key))
        return None

    async def handle_input(self, event: InputEvent) -> bool:
        """Deal with a key or a paste, or return False to leave it to the focused widget."""
        if self.prompt:
            await self._type_into_prompt(self.prompt, event)
            return True
        if isinstance(event, events.Paste):
            if self.focused:
                return False
            self.say("Pasted text is ignored here: it never counts as keys.", "warning")
            return True
        if self.focused and self.focused.check_consume_key(event.key, event.character):
            return False

        name = self.action_name_for(event)
        if name is None:
            return False
        await self.perform(name)
        return True

    async def perform(self, name: str) -> None:
        """Run an action of the table by its name."""
        self.message = None
        stem, _, number = name.rpartition("_")
        if number.isdigit():
            method = getattr(self, f"action_{stem}")
            await self.attempt(lambda: method(int(number)))
        else:
            await self.attempt(getattr(self, f"action_{name}"))

    async def attempt(self, work: Callable[[], object]) -> bool:
        """Do `work`, which may be async, and redraw. If it is refused, show why and return False."""
        try:
            result = work()
            if inspect.iscoroutine(result):
                await result
        except WorkbenchError as error:
            self.show_error(error)
            return False
        finally:
            self.redraw()
        return True

    async def _type_into_prompt(self, prompt: Prompt, event: InputEvent) -> None:
        if isinstance(event, events.Paste):
            prompt.insert(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        elif event.key in ("escape", "ctrl+c"):
            self._close_prompt()
        elif canonical(event.key) == "enter":
            # Closed first, since `accept` may open another.
            self._close_prompt()
            accepted = await self.attempt(lambda: prompt.accept(prompt.text))
            if not accepted:
                self.prompt = prompt
        else:
            prompt.edit(event.key, event.character)
        self.footer.redraw()

    def _close_prompt(self) -> None:
        self.prompt = None
        self.message = None

    # The footer

    def _footer_lines(self, width: int) -> list[Line]:
        if self.prompt:
            hint: Line = [
                (" Enter", "key"),
                (f" {self.prompt.hint or 'accept'}  ", ""),
                ("Esc", "key"),
                (" cancel", ""),
            ]
            completions = [self.prompt.completion_line()] if self.prompt.completions else []
            return [*self.above_prompt(width), *completions, self.prompt.line(width), hint]
        return [*self.status(width), *self._hint_lines(width)]

    def _hint_lines(self, width: int) -> list[Line]:
        hints = {}
        for actions in self.available_actions().values():
            for action in actions:
                if action.hint and action.key_list:
                    hints[action.name] = key_hint(key_sign(action.key_list[0]), action.hint)
        first_hints = {name: hints[name] for name in self.FIRST_HINTS if name in hints}
        return hint_lines(first_hints | hints, self.required_hints(), width)

    # The actions of every screen

    def action_help(self) -> None:
        self.open_link(links.HelpLink(self.available_actions(), self.help_notes()))

    def action_palette(self) -> None:
        self.open_link(links.PaletteLink(self.available_actions(), self.perform))

    def action_back(self) -> None:
        # The bottom of the stack is Textual's own blank screen.
        if len(self.app.screen_stack) > 2:
            self.app.pop_screen()
        else:
            self.app.exit()

    def action_quit(self) -> None:
        self.app.exit()
