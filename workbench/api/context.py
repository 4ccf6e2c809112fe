"""What every command is given besides its options, and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from workbench.errors import Notice
from workbench.model import JsonObject
from workbench.settings import reviewer_name
from workbench.store.store import Store

if TYPE_CHECKING:
    from workbench.document.blocks import Block
    from workbench.store.frames.joined_frame import Frame


@dataclass(frozen=True)
class Context:
    """The store, and the reviewer if one was named."""

    store: Store
    named_reviewer: str | None = None
    default_reviewer: str | None = None
    """Who is at the keyboard, if that is known already. Only a named reviewer always leads a report."""

    def __post_init__(self) -> None:
        use_labels_of(self.store, self.given_reviewer)

    @property
    def given_reviewer(self) -> str | None:
        return self.named_reviewer or self.default_reviewer

    @property
    def reviewer(self) -> str:
        """Looked up on use, so that a command with no reviewer works for an account with no name."""
        return reviewer_name(self.given_reviewer)

    @property
    def reviewer_is_named(self) -> bool:
        return bool(self.named_reviewer)


def use_labels_of(store: Store, reviewer: str | None) -> None:
    """Let expressions over the store call `label()` and `tag()`. With no reviewer, it is whoever is at the keyboard."""

    def call(frame: "Frame", name: str, arguments: list[str]) -> str:
        # Loaded only for an expression that asks about labels.
        from workbench.review.labels.as_data import call_sql

        return call_sql(frame, reviewer_name(reviewer), name, arguments)

    store.label_call = call


class Result(Protocol):
    """What a command returns: its JSON for scripts, its blocks for people, and its warnings."""

    @property
    def warnings(self) -> Sequence[Notice]: ...

    def to_json(self) -> JsonObject: ...

    def blocks(self) -> Sequence["Block"]: ...


def with_damage(warnings: Iterable[Notice], store: Store | None) -> list[Notice]:
    """A command's warnings, then any damage that it met in the store, each once."""
    notices = list(warnings)
    if store is not None:
        notices += store.damage()
    return list(dict.fromkeys(notices))


def warnings_json(warnings: Iterable[Notice]) -> list[JsonObject]:
    return [{"code": notice.code, "message": notice.message} for notice in warnings]
