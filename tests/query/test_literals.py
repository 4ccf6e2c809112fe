"""Passing over texts by a pattern's plain words, and reading many texts at once, change no result."""

from itertools import accumulate

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from workbench.query.literals import required_words
from workbench.query.patterns import Pattern
from workbench.readers.readable_text import may_read_differently, readable_text
from workbench.store.bulk_texts import JoinedTexts

PARTS = [
    "a",
    "b",
    "k",
    "K",
    "é",
    "ſ",
    " ",
    "\\n",
    "\\.",
    ".",
    "|",
    "(",
    ")",
    "(?:",
    "(?i:",
    "(?=",
    "(?!",
    "?",
    "*",
    "+",
]
PARTS += ["[ab]", "[[:alpha:]]", "]", "\\b", "\\w", "{2}", "{0}", "{s}", "\\1", "\\p{L}", "\ud83d", "#"]
TEXTS = st.lists(st.text("abkKKéÉſs .\n]{}#", max_size=8), min_size=20, max_size=20)


def joined(texts):
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    return JoinedTexts(b"".join(encoded), list(accumulate(map(len, encoded), initial=0)))


@settings(max_examples=400)
@given(st.sampled_from(["", "", "(?i)", "(?x)"]), st.lists(st.sampled_from(PARTS), max_size=6), TEXTS)
@example("(?i)", ["k"], ["\u212a"])
@example("", ["[[:alpha:]]"], ["a"])
@example("", ["a", "|", ""], ["b"])
def test_no_text_that_matches_is_passed_over(flags, parts, texts):
    source = flags + "".join(parts)
    words = required_words(source)
    try:
        pattern = Pattern(source)
    except ValueError:
        return
    matching = {number for number, text in enumerate(texts) if pattern.first_match(text, seconds=5)}
    assert words is None or matching <= words.may_match(joined(texts))


OPENINGS = st.sampled_from(["", " ", "\n", "\x1c", "\x85", "\u3000", "\u2003" * 99, "a", "é"])
BODIES = st.sampled_from(["", '["\\u0061"]', '{"a": "\\n"}', '[{"role": "user", "content": "hi"}]', "[", "plain"])


@given(st.lists(st.tuples(OPENINGS, BODIES).map("".join), min_size=1))
def test_no_text_that_the_reader_shows_otherwise_is_passed_over(texts):
    changed = {number for number, text in enumerate(texts) if readable_text(text) != text}
    assert changed <= set(may_read_differently(*joined(texts)))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (r"\bsaid\s+nothing", [b"nothing"]),
        ("(?i)You(r|) (ARE wrong|lie to)", [b"are wrong", b"lie to"]),
        (r"\d+|x", None),
    ],
)
def test_the_longest_words_are_taken(source, words):
    found = required_words(source)
    assert (found and found.words) == words


@pytest.mark.parametrize("command", [["rows", "a", "--grep", "absent"], ["sql", "SELECT max(text) FROM rows"]])
def test_a_damaged_text_is_still_noticed(wb, command):
    wb.arms(a=[True, False, True])
    (volume,) = wb.store.root.rglob("*.texts")
    volume.write_bytes(volume.read_bytes().replace(b"text 1", b"test 1"))
    assert "does not match its digest" in wb.refused(*command)
