"""What the processes in these tests do."""

import random
import resource
from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.review.session import Session
from workbench.store.store import Store


def keep_labelling(tell, reviewer, seed, times=None):
    """Labels and relabels rows at random. It tells of each label before it is tried, and again once it is saved."""
    session, chance = Session(Store(Path(".workbench")), "q", reviewer), random.Random(seed)
    for _ in range(times) if times else count():
        row, label = f"r{chance.randrange(session.size)}", chance.choice(session.labels)
        session.go_to(row)
        session.mark_shown()
        tell(("trying", row, label))
        session.label(label)
        tell(("saved", row, label))


def label_past_a_size_limit(tell, limit):
    """Labels until no file may grow, then has the limit lifted and labels once more."""
    session, unlimited = Session(Store(Path(".workbench")), "q", "tester"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, unlimited[1]))
    try:
        while not session.finished:
            session.label("a-right")
    except WorkbenchError as error:
        tell((session.progress().read, str(error)))
    resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
    session.label("b-right")
