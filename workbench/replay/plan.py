"""Which arms a run makes: those of the file, a sweep, or every combination."""

import json
import math
from collections.abc import Sequence
from itertools import product

from workbench.errors import WorkbenchError, unknown_name
from workbench.model import Json, JsonObject
from workbench.replay.ablation import BASELINE, Ablation, same_value

MOST_COMBINATIONS = 1024


def plan_arms(
    ablation: Ablation, arms: Sequence[str] = (), sweep: Sequence[str] = (), factorial: bool = False
) -> dict[str, JsonObject]:
    """Each arm's name and config. A sweep starts from the one arm named, else from the defaults."""
    for name in arms:
        if name not in ablation.arms:
            raise unknown_name("arm", name, ablation.arms, place="--arm")
    if not sweep and not factorial:
        return {name: ablation.arms[name] for name in arms} or ablation.arms or {BASELINE: ablation.defaults}
    if len(arms) > 1:
        raise WorkbenchError("a sweep starts from one arm", place="--arm", remedy="Name one, or none for the defaults.")
    start = ablation.arms[arms[0]] if arms else ablation.defaults
    flags = _swept_flags(ablation, sweep) or list(ablation.flags)
    moves = [[{flag: value} for value in _other_values(ablation, flag, start[flag])] for flag in flags]
    changes = _combinations(moves) if factorial else [{}, *(move for own in moves for move in own)]
    return _named(ablation, list(arms), start, changes)


def _swept_flags(ablation: Ablation, sweep: Sequence[str]) -> list[str]:
    tags = dict.fromkeys(f"@{tag}" for flag in ablation.flags.values() for tag in flag.tags)
    chosen = []
    for word in sweep:
        if sweep.count(word) > 1:
            raise WorkbenchError(f"{word!r} is repeated", place="--sweep", remedy="Name it once.")
        if word in tags:
            chosen += [name for name, flag in ablation.flags.items() if word[1:] in flag.tags]
        elif word in ablation.flags:
            chosen.append(word)
        else:
            raise unknown_name("flag or tag", word, [*ablation.flags, *tags], place="--sweep")
    return list(dict.fromkeys(chosen))


def _other_values(ablation: Ablation, flag: str, current: Json) -> list[Json]:
    choices = ablation.flags[flag].choices
    if choices is None:
        place = f"{ablation.path}, [flags.{flag}]"
        raise WorkbenchError("it has no values to sweep", place=place, remedy="List them: values = [...].")
    return [value for value in choices if not same_value(value, current)]


def _combinations(moves: list[list[JsonObject]]) -> list[JsonObject]:
    if (number := math.prod(len(own) + 1 for own in moves)) > MOST_COMBINATIONS:
        cause = f"that makes {number:,} arms, and the most is {MOST_COMBINATIONS:,}"
        raise WorkbenchError(cause, place="--factorial", remedy="Choose fewer flags with --sweep.")
    picks = product(*([*own, {}] for own in moves))
    return sorted(({flag: value for move in pick for flag, value in move.items()} for pick in picks), key=len)


def _named(
    ablation: Ablation, prefix: list[str], start: JsonObject, changes: list[JsonObject]
) -> dict[str, JsonObject]:
    """A config that the file already has a name for keeps that name, and so is not run twice."""
    declared = {json.dumps(config): name for name, config in reversed(ablation.arms.items())}
    declared |= {json.dumps(start): name for name in prefix}
    planned = {}
    for change in changes:
        config = start | change
        made_up = "+".join([*prefix, *map(_word, change, change.values())]) or BASELINE
        name = declared.get(json.dumps(config), made_up)
        if name in planned or ablation.arms.get(name, config) != config:
            cause = f"the sweep would make an arm named {name!r}, which is the name of another"
            raise WorkbenchError(cause, place=str(ablation.path), remedy="Rename that arm or flag.")
        planned[name] = config
    return planned


def _word(flag: str, value: Json) -> str:
    if isinstance(value, bool):
        return flag if value else f"no-{flag}"
    return f"{flag}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
