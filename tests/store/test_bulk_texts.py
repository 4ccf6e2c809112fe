"""Texts that are read in bulk are those that are read one by one, and damage is noticed as surely."""

import random
from contextlib import closing

import msgspec
import pytest

from workbench.errors import WorkbenchError
from workbench.store import bulk_texts
from workbench.store.bulk_texts import BulkReader, Places, in_pieces, places_sql
from workbench.store.layout import write_manifest
from workbench.store.store import Store

AWKWARD = ["", "é😀", "half \udc00", "\0\n", "x" * 500, None]
ROWS = 200


@pytest.fixture
def texts(wb, monkeypatch):
    monkeypatch.setattr(bulk_texts, "_BYTES_AT_ONCE", 300)
    chance = random.Random(1)
    texts = [chance.choice([*AWKWARD, f"text {row}"]) for row in range(ROWS - 1)] + ["the last"]
    # Two imports, so that there are two files.
    for name, rows in (("a", range(ROWS // 2)), ("b", range(ROWS // 2, ROWS))):
        records = [{"id": row, "text": texts[row]} for row in rows]
        wb.run("import", wb.write(f"{name}.jsonl", records), "--rows", "--corpus", "c")
    return [None if text is None else text.encode("utf-8", "surrogatepass") for text in texts]


def read(root, rows, *, joined=False):
    with closing(Store(root)) as store:
        table = store.table(store.catalogue().corpus("c"))
        stored = store.db.rows(f"SELECT {places_sql('text')} FROM {table}")
        places = Places(*map(list, zip(*[stored[row] for row in rows], strict=True)))
        reader = BulkReader(store)
        found = []
        for piece in in_pieces([size or 0 for size in places.sizes]):
            if joined:
                together = reader.joined(places.part(piece))
                found += map(together.text, range(piece.stop - piece.start))
            else:
                found += reader.texts(places.part(piece))
        return found


def forget_checksums(store):
    catalogue = store.catalogue()
    for uid, manifest in catalogue.manifests.items():
        write_manifest(catalogue.folders[uid], msgspec.structs.replace(manifest, volume_checksums={}))


@pytest.mark.parametrize("has_checksums", [True, False])
def test_any_rows_in_any_order_give_their_texts(wb, texts, has_checksums):
    if not has_checksums:
        forget_checksums(wb.store)
    chance = random.Random(2)
    for rows in (range(ROWS), chance.choices(range(ROWS), k=ROWS), range(0, ROWS, 3)):
        assert read(wb.store.root, rows) == [texts[row] for row in rows]
        present = [row for row in rows if texts[row] is not None]
        assert read(wb.store.root, present, joined=True) == [texts[row] for row in present]


def test_a_sound_file_spares_most_of_its_texts_their_own_check(wb, texts, monkeypatch):
    checked = []
    sha256 = bulk_texts.sha256
    monkeypatch.setattr(bulk_texts, "sha256", lambda text: checked.append(text) or sha256(text))
    read(wb.store.root, range(ROWS))
    assert 0 < len(checked) < ROWS / 4


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("damage", [lambda data: data[:-1] + b"?", lambda data: data[:-1]])
def test_damage_stops_only_those_who_read_the_damaged_text(wb, texts, damage, joined):
    (volume,) = [path for path in wb.store.root.rglob("*.texts") if path.read_bytes().endswith(b"the last")]
    volume.write_bytes(damage(volume.read_bytes()))
    present = [row for row in range(ROWS) if texts[row] is not None]
    assert read(wb.store.root, present[:-1], joined=joined) == [texts[row] for row in present[:-1]]
    with pytest.raises(WorkbenchError, match="does not match its digest"):
        read(wb.store.root, present, joined=joined)
