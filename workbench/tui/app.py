"""The app: it hands keys to the screens one at a time, and turns a crash into a log file."""

import asyncio
import gc
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App
from textual.filter import LineFilter, NoColor
from textual.screen import Screen

from workbench import __version__
from workbench.api.context import use_labels_of
from workbench.errors import WorkbenchError, unknown_name
from workbench.settings import UserConfig, config_path, load_config
from workbench.tui import router
from workbench.tui.base import links
from workbench.tui.base.keys import Keymap
from workbench.tui.base.screen import ActionScreen, InputEvent, event_clock
from workbench.tui.terminal.driver import TerminalDriver, require_terminal
from workbench.tui.terminal.encoding import terminal_encoding
from workbench.tui.text.theme import DEFAULT_THEME

if TYPE_CHECKING:
    from concurrent.futures import Future

    from workbench.importing.result import Imported
    from workbench.review.labels.reading.session import Session
    from workbench.store.store import Store

_LONGEST_WAIT_FOR_PAINT = 10.0
_SECONDS_BETWEEN_CHECKS = 0.05
_OBJECTS_BETWEEN_COLLECTIONS = 2000


class WorkbenchApp(App[None], inherit_bindings=False):
    """`first_screen` makes the screen to start on; going back from it quits."""

    TITLE = "workbench"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(
        self, store: "Store", reviewer: str, first_screen: Callable[[], Screen[Any]], config: UserConfig | None = None
    ) -> None:
        config = config or UserConfig()
        super().__init__(driver_class=TerminalDriver)
        self.store = store
        self.reviewer = reviewer
        use_labels_of(store, reviewer)
        self.keys = Keymap(config.keys)
        self.crash: Exception | None = None
        self.animation_level = "none"
        self._first_screen = first_screen
        self._typed: deque[InputEvent] = deque()
        self._accepting_keys = False
        self._discard_before = 0.0
        self.register_theme(DEFAULT_THEME)
        if config.theme and config.theme not in self.available_themes:
            raise unknown_name("theme", config.theme, self.available_themes, place=str(config_path()))
        if config.theme and not self.no_color:
            self.theme = config.theme
        else:
            self.theme = DEFAULT_THEME.name

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's own answer to NO_COLOR is shades of grey, which are colours too.
        if self.no_color:
            return [NoColor()]
        return super().get_line_filters()

    def screen_for(self, link: links.Link) -> ActionScreen:
        return router.screen_factory(link, self.store)()

    def on_mount(self) -> None:
        self.push_screen(self._first_screen())

    async def on_ready(self) -> None:
        self._accepting_keys = True
        if not self.is_headless and terminal_encoding() != "utf-8" and isinstance(self.screen, ActionScreen):
            self.screen.say("not UTF-8: ? marks what can't be shown", "warning")
        await self.painted()
        if isinstance(self.screen, ActionScreen) and self.screen.is_loading:
            with _loading_for_good():
                self.screen.finish_loading()
            await self.painted()
        await self._handle_typed()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._typed.append(event)
            if self._accepting_keys:
                await self._handle_typed()
        else:
            await super().on_event(event)

    async def _handle_typed(self) -> None:
        """The app reads no further event until a key's effect is painted, which makes its inbox the key queue."""
        while self._typed and not self._leaving:
            event = self._typed.popleft()
            if event.time >= self._discard_before:
                await self._handle_input(event)

    async def _handle_input(self, event: InputEvent) -> None:
        screen = self.screen
        if not isinstance(screen, ActionScreen) or not await screen.handle_input(event):
            await super().on_event(event)
            return
        # The characters of a prompt don't wait for each other's paint.
        is_typing = screen.prompt and screen is self.screen
        if not is_typing:
            await self.painted()

    async def retype(self, held: Sequence[InputEvent]) -> None:
        """Put keys that a screen held back at the front of the queue, for the screen that is up now."""
        self._typed.extendleft(reversed(held))
        if self._accepting_keys:
            await self.painted()
            await self._handle_typed()

    @property
    def _leaving(self) -> bool:
        return self._exit or self.crash is not None or getattr(self._driver, "gone", False)

    def discard_typed_ahead(self) -> None:
        """Forget the keys that are waiting: they were meant for a screen that did not come."""
        self._discard_before = event_clock()

    async def painted(self) -> None:
        """Wait until the current screen has been sent to the terminal as it now stands."""
        deadline = time.monotonic() + _LONGEST_WAIT_FOR_PAINT
        screen = None
        refreshed = asyncio.Event()
        while not self._leaving and time.monotonic() < deadline:
            # Ask again if another screen has come up, or if the last paint did not settle this one.
            if screen is not self.screen or refreshed.is_set():
                screen = self.screen
                refreshed = asyncio.Event()
                screen.call_after_refresh(refreshed.set)
            # A screen that is closed meanwhile never calls back.
            with suppress(TimeoutError):
                await asyncio.wait_for(refreshed.wait(), _SECONDS_BETWEEN_CHECKS)
            if not refreshed.is_set() or screen is not self.screen:
                continue
            if not isinstance(screen, ActionScreen) or screen.settled():
                return

    def post_display_hook(self) -> None:
        stack = self.screen_stack
        if stack and isinstance(stack[-1], ActionScreen) and not self._leaving:
            stack[-1].displayed()

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or error
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        # Textual would print a traceback with every local, whole texts included.
        self._close_messages_no_wait()


def run_app(
    store: "Store",
    reviewer: str,
    *,
    session: "Future[Session] | None" = None,
    corpus: str | None = None,
    imported: "Imported | None" = None,
) -> None:
    """Open the reader on `session`, or else the home screen, and return when the user leaves."""
    require_terminal()
    with _loading_for_good():
        if session is None:
            # Every screen is a key or two from home, and no key should wait for an import.
            router.import_all_screens()
            first_screen = router.screen_factory(links.HomeLink(corpus, imported), store)
        else:
            first_screen = router.screen_factory(links.ReaderLink(session.result()), store)
        app = WorkbenchApp(store, reviewer, first_screen, load_config())
    # Collections that are frequent are also short, so that no key waits for one.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    app.run(mouse=False)
    if app.crash:
        raise _crash_error(app.crash)
    if app.return_code:
        sys.exit(app.return_code)


@contextmanager
def _loading_for_good() -> Iterator[None]:
    """What is loaded now lives to the end. Collections that walked it would delay the start, and later a key."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _crash_error(crash: Exception) -> WorkbenchError:
    import traceback

    from platformdirs import user_log_path

    cause = getattr(crash, "error", crash)  # A worker's failure wraps its cause.
    if isinstance(cause, WorkbenchError):
        return cause
    path = user_log_path("workbench") / time.strftime("crash-%Y%m%d-%H%M%S.log")
    stack = "".join(traceback.format_exception(cause))
    report = f"workbench {__version__}, Python {sys.version}\n{stack}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(report, encoding="utf-8", errors="backslashreplace")
        details = f"The details are in {path}."
    except OSError:
        details = f"The details follow.\n{report}"
    return WorkbenchError(
        f"the app stopped on a fault of its own ({type(cause).__name__}: {cause})",
        remedy=f"Every label shown as saved is on disk. {details}",
        code="crash",
    )
