import pytest

from workbench.errors import WorkbenchError
from workbench.tui.actions import SECTIONS, Keymap, canonical, key_sign
from workbench.tui.terminal import InputParser, narrowed


def keys(keymap, *sections):
    return {action.name: action.key_list for each in keymap.actions(sections).values() for action in each}


def test_a_chosen_key_replaces_the_default_and_leaves_its_old_action():
    bound = keys(Keymap({"skip": "j, f2", "note": "comma"}), "Label", "Scroll")
    assert (bound["skip"], bound["down"]) == (["j", "f2"], ["down"])
    assert [key_sign(key) for key in bound["note"]] == [","]


@pytest.mark.parametrize(("chosen", "told"), [({"skipp": "x"}, "Did you mean 'skip'"), ({"skip": "xy"}, "not a key")])
def test_bad_keys_in_the_config_are_explained(chosen, told):
    with pytest.raises(WorkbenchError, match=told):
        Keymap(chosen)


def test_every_printable_key_is_known_by_its_character():
    for character in map(chr, range(33, 127)):
        assert canonical(parsed(character)[0]) == character


def test_no_pager_key_writes_to_the_journal():
    writing = {canonical(key) for action in SECTIONS["Label"] if action.name != "go_on" for key in action.key_list}
    assert not writing & {*"jkbfdugGnNq/yz", "space", "up", "down", "pageup", "pagedown"}


def test_no_action_needs_escape_or_ctrl():
    for action in (action for section in SECTIONS.values() for action in section if action.keys):
        assert any(key != "escape" and not key.startswith("ctrl+") for key in action.key_list), action.name


def parsed(*chunks):
    parser = InputParser()
    events = [event for chunk in chunks for event in (parser.feed(chunk) if chunk else parser.pause())]
    return [getattr(event, "key", None) or ("paste", event.text) for event in events]


def test_a_paste_is_whole_however_it_is_split_and_whatever_it_holds():
    pasted = "1\x1b[31m red 123456789 123456789 123456789 123456789\x1b\x1b2"
    stream = f"j\x1b[200~{pasted}\x1b[201~\x1b[A3"
    for cut in range(1, len(stream)):
        assert parsed(stream[:cut], stream[cut:]) == ["j", ("paste", pasted), "up", "3"]


def test_the_digits_of_an_unknown_sequence_are_not_keys():
    assert parsed("\x1b[?64;1;2c", "", "1\x1b", "", "\x1bOB") == ["1", "escape", "down"]


def test_a_narrow_encoding_keeps_every_cell_in_place():
    assert narrowed("─┬ »é漢e\u0301« ✓", "ascii") == "-+ >???e< Y"
    assert narrowed("é漢", "latin-1") == "é??"
