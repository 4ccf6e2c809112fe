"""Damaged files. The long form spoils every file in every way."""

import os
import random
import shlex
import shutil
import zipfile

import pytest

from tests.durability.forms import IS_LONG
from tests.store.support import FORMAT_1, codes, contents, copy_of, format_1_store, label, labels_in, study, write_arm
from tests.terminal import Terminal
from workbench.store.layout import INDEX, MANIFEST
from workbench.store.texts import volume_name

READING = [
    *("arms", "compare base tuned", "compare near far", "rows base tuned --grep says", "show q1", "show chat:4"),
    *("report twins", "report visit", "export runs -o out.jsonl --all", "sql 'SELECT max(output) FROM outputs'"),
]
OTHERS = [
    *("queues", "audit", "check", "sql 'FROM labels'", "export first-look -o out.csv", "merge . --store fresh"),
    *("queue new base tuned --distinct", "import more.jsonl", "label twins --from more.jsonl --reviewer script"),
    *("run study.toml --jobs 1", "ship base", "expect more base 'verdict = 1'", "rename far wide", "remove near"),
]
_SOUND_ANSWERS = []


def flip(path):
    """Changes a byte in every 4 kB from the middle on, or from the first block of an index."""
    data, chance = bytearray(path.read_bytes()), random.Random(0)
    for at in range(min(len(data) // 2, 13_000), len(data), 4096):
        data[at] ^= chance.randrange(1, 256)
    path.write_bytes(data)


def flip_one(path):
    data = bytearray(path.read_bytes())
    data[random.Random(path.name).randrange(len(data))] ^= 0x80
    path.write_bytes(data)


SPOILERS = {
    "flipped": flip,
    "one bit": flip_one,
    "cut": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
    "deleted": os.remove,
}


def file_of(store, part):
    catalogue = store.catalogue()
    (base,) = catalogue.find_arms(["base"])
    folder = catalogue.folders[base.import_uid]
    corpus_folder = catalogue.folders[catalogue.corpus("quiz").import_uid]
    return {
        "index": folder / INDEX,
        "text": next(path for volume in base.volumes if (path := folder / volume_name(volume)).exists()),
        "manifest": corpus_folder / MANIFEST,
        "population": store.root / "queues" / f"{catalogue.queue('twins').uuid}.duckdb",
    }.get(part) or store.root / part


def cases():
    if not IS_LONG:
        return [("index", "cut"), ("text", "deleted"), ("manifest", "one bit"), ("population", "emptied")]
    with zipfile.ZipFile(FORMAT_1) as archive:
        files = [each.filename for each in archive.infolist() if each.file_size and each.filename != "format.json"]
    return [(name, how) for name in files for how in SPOILERS]


def answer(wb, command):
    """An exception that is no refusal fails the test here."""
    return wb.run(*shlex.split(command), code=None)


@pytest.fixture
def sound_answers(wb):
    if not _SOUND_ANSWERS:
        root = format_1_store(wb).root
        _SOUND_ANSWERS.extend(wb.run(*shlex.split(command)).out for command in READING)
        shutil.rmtree(root)
    return _SOUND_ANSWERS


def follow_advice(wb):
    """One round may uncover the next: a lost manifest hides which files the others need."""
    for _ in range(3):
        if (diagnosis := wb.json("doctor", code=None))["ok"]:
            return
        for command in diagnosis["commands"]:
            assert wb.run(*shlex.split(command)[1:], code=None).code != 2
    wb.run("doctor")


@pytest.mark.parametrize(("part", "how"), list(cases()))
def test_a_command_answers_as_before_or_names_the_damage_and_the_advice_mends_it(wb, sound_answers, part, how):
    store = format_1_store(wb)
    wb.write("more.jsonl", [{"id": "q0", "verdict": True, "label": "fine"}])
    wb.write("hook.py", "def detect(row, config):\n    return len(row['text'])\n")
    wb.write("study.toml", 'corpus = "stops"\n[code]\nfunction = "hook.py:detect"\n')
    SPOILERS[how](path := file_of(store, part))
    journal, in_journal = contents(store.root / "journal"), path.parent.name == "journal"
    after = [answer(wb, command) for command in READING]
    assert any(ran.code == 0 for ran in after)
    if not in_journal:  # A journal's lost end can't always be told from one that was never written.
        for was, ran in zip(sound_answers, after, strict=True):
            assert ran.out == was or "workbench doctor" in ran.err, ran
        assert str(path) in [fault["path"] for fault in wb.json("doctor", code=1)["faults"]]
    for command in OTHERS:
        answer(wb, command)
    follow_advice(wb)
    assert contents(store.root / "journal").items() >= journal.items()
    assert wb.run("queues").err == wb.run("arms").err == ""


@pytest.mark.parametrize("pattern", ["imports/*2-*/index.duckdb", "imports/*2-*/*.texts", "imports/*2-*/manifest.json"])
def test_the_rest_stays_usable_and_a_copy_mends_it(wb, pattern):
    study(wb)
    wb.run("import", write_arm(wb, "c"))
    label(wb.store, "b-right")
    backup, (path,) = copy_of(wb, "backup"), wb.store.root.glob(pattern)
    flip(path)
    assert "workbench doctor" in wb.refused("export", "q", "-o", "out.jsonl", "--all")
    assert not (wb.folder / "out.jsonl").exists()
    assert wb.json("queue", "other", "a", "c")["population"] == 6
    (fault,) = wb.json("doctor", code=1)["faults"]
    assert (fault["path"], fault["queues"]) == (str(path), ["q"])
    assert "To recover" in wb.run("doctor", code=1).out
    shutil.copy(backup / path.relative_to(wb.store.root), path)
    wb.run("doctor")
    assert wb.json("export", "q", "-o", "out.jsonl")["lines"] == 1


def test_an_index_that_opens_and_fails_once_it_is_read(wb):
    wb.run("import", *(write_arm(wb, name, 5000) for name in "ab"))
    (path,) = wb.store.root.glob("imports/*/index.duckdb")
    sound = path.read_bytes()
    for block in range(13_000, len(sound), 65_536):
        path.write_bytes(sound[:block] + bytes([sound[block] ^ 1]) + sound[block + 1 :])
        for command in ("rows a b --grep 'answers 7'", "sql 'SELECT max(id), max(output) FROM outputs'"):
            ran = answer(wb, command)
            assert ran.code == 0 or "workbench doctor" in ran.err
    wb.run("doctor", code=1)


def test_with_no_copy_a_fresh_import_gets_the_labels_back(wb):
    study(wb)
    label(wb.store, "b-right", "a-right")
    flip(next(wb.store.root.glob("imports/*2-*/index.duckdb")))
    assert f"import arm b again, with the same options, from {wb.folder / 'b.jsonl'}" in wb.run("doctor", code=1).out
    follow_advice(wb)
    study(wb)
    assert wb.json("report", "q")["reused"] == 2


def test_an_old_version_never_passes_for_a_lost_new_one(wb):
    study(wb)
    wb.run("import", write_arm(wb, "b", says="anew "))
    shutil.rmtree(next(wb.store.root.glob("imports/*3-*")))
    assert "damaged or missing" in wb.refused("compare", "a", "b")
    follow_advice(wb)
    assert "no arm is named 'b'" in wb.refused("compare", "a", "b")
    assert wb.json("export", "q", "-o", "out.jsonl", "--all")["lines"] == 6


def test_a_damaged_line_costs_one_label_and_a_merge_brings_it_back(wb):
    study(wb)
    label(wb.store, "a-right", "b-right", "unsure")
    backup, (path,) = copy_of(wb, "backup"), wb.store.root.glob("journal/readings-*")
    path.write_bytes(path.read_bytes().replace(b'"label":"b-right"', b'"label":"a-right"'))
    assert labels_in(wb.store.root) == {"r0": "a-right", "r2": "unsure"}
    assert f"{path}: line 4 is damaged" in wb.run("report", "q").err
    assert wb.json("doctor", code=1)["faults"][0]["queues"] == ["q"]
    wb.run("merge", backup)
    assert labels_in(wb.store.root) == labels_in(backup)
    assert codes(wb.json("report", "q")) == []
    wb.run("doctor")


def test_a_journal_file_that_is_gone_is_noticed_by_those_that_followed_it(wb):
    study(wb)
    label(wb.store, "a-right")
    (first,) = wb.store.root.glob("journal/readings-*")
    label(wb.store, "b-right")
    first.unlink()
    assert "a readings file, or the end of one, is missing" in wb.run("doctor", code=1).out
    wb.run("doctor", "--repair")


def test_a_queue_whose_line_is_lost_is_restored_from_its_population(wb):
    study(wb)
    label(wb.store, "a-right").add_label("odd")
    label(wb.store, "odd")
    for path in wb.store.root.glob("journal/decisions-*"):
        flip(path)
    assert "workbench doctor" in wb.refused("report", "q")
    wb.run("doctor", code=1)
    assert "Restored queue q" in wb.run("doctor", "--repair").out
    assert wb.json("report", "q")["labels"]["odd"]["rows"] == 1


def test_the_format_file_can_be_written_again(wb):
    study(wb)
    path = wb.store.root / "format.json"
    path.write_text("")
    assert 'it reads {"format": 1}' in wb.refused("doctor")
    path.unlink()
    wb.run("doctor", code=1)
    wb.run("doctor", "--repair")
    assert wb.json("compare", "a", "b")["gained"] == 6


def test_the_reader_names_a_damaged_row_and_goes_on(wb):
    study(wb)
    (path,) = wb.store.root.glob("imports/*2-*/*.texts")
    path.write_bytes(path.read_bytes().replace(b"answers 0", b"answers X"))
    with Terminal("review", "q", cwd=wb.folder) as terminal:
        terminal.wait_for("This row can't be read")
        terminal.send("1l2")
        terminal.wait_for("saved: b-right")
    assert labels_in(wb.store.root) == {"r1": "b-right"}
