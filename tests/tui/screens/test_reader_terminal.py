"""The installed program, on a real pseudo-terminal."""

import base64
import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from tests.terminal import PROGRAM, Terminal
from tests.tui.reading import events, labels, queued
from workbench.review.labels.reading.provisional import LONG_JOURNAL_BYTES
from workbench.review.labels.reading.session import Session
from workbench.store.store import Store


def review(folder, **options):
    terminal = Terminal("review", "q", cwd=folder, **options)
    terminal.wait_for("? help")
    return terminal


def run(folder, *arguments):
    return subprocess.run([PROGRAM, *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_an_acknowledged_label_survives_a_kill(tmp_path):
    queued(tmp_path)
    with review(tmp_path) as terminal:
        terminal.send("2")
        terminal.wait_for("saved: b-right")
        assert terminal.kill() == -signal.SIGKILL
    assert labels(tmp_path) == [("r0", "b-right")]
    with review(tmp_path) as terminal:
        assert "question 1." in terminal.text
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


def test_another_process_works_while_the_reader_is_open(tmp_path):
    queued(tmp_path)
    with review(tmp_path) as terminal:
        terminal.send("2")
        terminal.wait_for("saved: b-right")
        assert run(tmp_path, "import", "omega.jsonl", "--arm", "third").returncode == 0
        assert json.loads(run(tmp_path, "compare", "alpha", "third", "--json").stdout)["gained"] == 5
        assert run(tmp_path, "export", "q", "-o", "out.jsonl").returncode == 0
        terminal.send("1")
        terminal.wait_for("saved: a-right")
    assert json.loads((tmp_path / "out.jsonl").read_text())["label"] == "b-right"
    assert labels(tmp_path) == [("r0", "b-right"), ("r1", "a-right")]


def test_a_burst_lands_on_as_many_rows_each_painted_first(tmp_path):
    queued(tmp_path, 200)
    keys = "1234" * 50
    with review(tmp_path) as terminal:
        terminal.send(keys[:100] + "etyped 1 ahead\r" + keys[100:] + "1111q")
        assert terminal.wait_for_exit() == 0
    names = ["a-right", "b-right", "both-right", "both-wrong"]
    assert labels(tmp_path) == [(f"r{number}", names[number % 4]) for number in range(200)]
    assert list(dict.fromkeys(map(int, re.findall(rb"question (\d+)\.", terminal.output)))) == list(range(200))
    assert [(event["row"], event["note"]) for event in events(tmp_path, "note")] == [("r100", "typed 1 ahead")]


def test_a_paste_never_labels_but_can_be_a_note(tmp_path):
    queued(tmp_path)
    with review(tmp_path) as terminal:
        terminal.paste("1234 \x1b[31m" + "1234" * 2000)
        terminal.wait_for("Pasted text is ignored")
        terminal.send("e")
        terminal.paste("line 1\rline 2")
        terminal.send("\rq")
        assert terminal.wait_for_exit() == 0
    assert labels(tmp_path) == []
    assert [event["note"] for event in events(tmp_path, "note")] == ["line 1\nline 2"]


@pytest.mark.parametrize("how", ["closed", "signalled", "input ends with no signal"])
def test_it_ends_when_the_terminal_goes_away(tmp_path, how):
    queued(tmp_path)
    if how == "input ends with no signal":
        deaf = "import os,signal,sys; signal.pthread_sigmask(signal.SIG_BLOCK,[1]); os.execv(sys.argv[1],sys.argv[1:])"
        started = Terminal("-c", deaf, PROGRAM, "review", "q", cwd=tmp_path, program=sys.executable)
    else:
        started = Terminal("review", "q", cwd=tmp_path)
    with started as terminal:
        terminal.wait_for("? help")
        terminal.send("1")
        terminal.wait_for("saved: a-right")
        if how == "signalled":
            os.kill(terminal.child.pid, signal.SIGHUP)
        status = terminal.wait_for_exit() if how == "signalled" else terminal.hang_up()
    assert status in (128 + signal.SIGHUP, -signal.SIGHUP)
    assert labels(tmp_path) == [("r0", "a-right")]


def test_with_no_terminal_it_says_to_use_ssh_t(tmp_path):
    queued(tmp_path)
    result = run(tmp_path, "review", "q")
    assert (result.returncode, result.stdout) == (2, "")
    assert "ssh -t" in result.stderr


def test_a_label_or_a_scroll_costs_under_8_kb_and_idling_nothing(tmp_path):
    def prose(seed):
        return " ".join(f"w{seed}{number}" for number in range(4000))

    def fields(arm, number):
        return {"output": prose(f"{arm[0]}{number}x")}

    queued(tmp_path, [prose(f"t{number}x") for number in range(3)], fields=fields)
    with review(tmp_path, size=(120, 40)) as terminal:
        for key, shows in (("1", "wt1x0 "), ("j", lambda text: "wt1x0 " not in text), ("G", "wt1x3999")):
            terminal.settle()
            start = len(terminal.output)
            terminal.send(key)
            terminal.wait_for(shows)
            terminal.settle()
            assert len(terminal.output) - start <= 8000
        assert terminal.settle(quiet=1.2) == b""


def test_hostile_text_is_shown_and_never_obeyed(tmp_path):
    attack = "[/INST] [red]x[/red] \x1b]0;owned\x07 \x1b[2J \x9b1m \u202e \udc00 漢字 שלום "

    def fields(arm, number):
        span = {"start": len(attack), "end": len(attack) + 4, "label": "\x1b]0;owned\x07"}
        return {"id": "\x1b]0;owned\x07", "output": attack, "remark": attack, "spans": [span]}

    queued(tmp_path, [attack + "HERE after"], fields=fields, question="[/b] \x1b]0;owned\x07")
    with review(tmp_path, size=(120, 30)) as terminal:
        assert "[/INST] [red]x[/red] ␛]0;owned␇ ␛[2J ␦1m ⇄ \ufffd 漢字 שלום »HERE«" in terminal.text
        line = terminal.screen.buffer[2]
        assert "".join(line[x].data for x in range(120) if line[x].underscore) == "HERE"
        terminal.send("fd?q1q")
        assert terminal.wait_for_exit() == 0
    assert not re.search("\x1b]0|\x07|\x9b|\u202e", terminal.output.decode())


def test_a_plain_terminal_gets_ascii_without_colour_and_can_be_resized(tmp_path):
    queued(tmp_path, ["café " + "word " * 30 + "last"])
    with review(tmp_path, env={"TERM": "screen", "NO_COLOR": "1", "LC_ALL": "C"}) as terminal:
        assert re.search(r"A alpha +verdict N.*B omega +verdict Y", terminal.text)
        terminal.resize(170, 20)
        terminal.wait_for(lambda text: re.search(r"caf\? .* last", text))
    assert terminal.output.isascii()
    codes = {code for sequence in re.findall(rb"\x1b\[([\d;]*)m", terminal.output) for code in sequence.split(b";")}
    assert codes <= {b"0", b"1", b"2", b"4", b"7", b"22", b"39", b"49"}


def test_copy_and_pager_get_the_whole_text(tmp_path):
    text = "first \x1b[2J " + "é" * 5000
    queued(tmp_path, [text])
    with review(tmp_path, env={"PAGER": "sh -c 'cat > paged'", "XDG_CACHE_HOME": tmp_path}) as terminal:
        terminal.send("py1q")
        assert terminal.wait_for_exit() == 0
    assert base64.b64decode(re.search(rb"\x1b]52;c;(.*?)\x07", terminal.output)[1]).decode() == text
    assert (tmp_path / "workbench" / "copied.txt").read_text() == text
    assert (tmp_path / "paged").read_text() == text.replace("\x1b", "␛") + "\n"
    assert labels(tmp_path) == [("r0", "a-right")]


def test_a_crash_restores_the_terminal_and_leaves_a_log(tmp_path):
    queued(tmp_path)
    faulty = (
        "from workbench.tui.screens.reader.screen import ReaderScreen; from workbench.cli.main import main;"
        "ReaderScreen.action_skip = lambda self: 1 / 0; main(['review', 'q'])"
    )
    with Terminal("-c", faulty, cwd=tmp_path, program=sys.executable, env={"XDG_STATE_HOME": tmp_path}) as terminal:
        terminal.wait_for("? help")
        terminal.send("1s2")
        assert terminal.wait_for_exit() == 2
    told = terminal.output.decode().partition("\x1b[?1049l")[2]
    (log,) = tmp_path.rglob("crash-*.log")
    assert str(log) in "".join(told.split())
    assert "Traceback" not in told
    assert "ZeroDivisionError" in log.read_text()
    assert labels(tmp_path) == [("r0", "a-right")]


def lengthen_journal(folder):
    with closing(Store(folder / ".workbench")) as store:
        Session(store, "q", "someone else").note("x" * LONG_JOURNAL_BYTES)


def test_with_a_long_journal_the_row_comes_before_the_counts_and_keys_wait(tmp_path):
    queued(tmp_path)
    lengthen_journal(tmp_path)
    for done in (1, 2):
        with review(tmp_path) as terminal:
            terminal.send("2")
            terminal.wait_for(f"{done} of 5 read")
    assert labels(tmp_path) == [("r0", "b-right"), ("r1", "b-right")]


def test_keys_for_a_row_that_turns_out_to_have_a_label_are_dropped(tmp_path):
    queued(tmp_path)
    lengthen_journal(tmp_path)
    # Its label carries over from another queue, which the end of the journal doesn't show.
    assert run(tmp_path, "queue", "other", "alpha", "omega", "--order", "source").returncode == 0
    with Terminal("review", "other", cwd=tmp_path) as terminal:
        terminal.wait_for("? help")
        terminal.send("2")
        terminal.wait_for("saved: b-right")
    with Terminal("review", "q", cwd=tmp_path) as terminal:
        terminal.send("1")
        terminal.wait_for("Row 1 was not the next to read")
        assert "row 2 of" in terminal.text
    assert labels(tmp_path) == [("r0", "b-right")]
