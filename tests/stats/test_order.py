from hashlib import sha256

from workbench.stats.order import SEED_PATTERN, population_digest, ticket


def test_a_ticket_is_the_digest_of_seed_and_id():
    assert ticket("k3f9", "é:1") == sha256("k3f9:é:1".encode()).hexdigest()


def test_ids_with_lone_surrogates_stay_apart():
    assert ticket("s", "\ud800") != ticket("s", "\ud801")


def test_a_population_digest_names_the_set_whatever_its_order():
    joined = "".join(sorted(sha256(each).hexdigest() for each in (b"a", b"bc")))
    assert population_digest(["bc", "a"]) == population_digest(["a", "bc"]) == sha256(joined.encode()).hexdigest()
    assert population_digest(["ab", "c"]) != population_digest(["a", "bc"])


def test_a_seed_has_no_separator_or_white_space():
    assert SEED_PATTERN.match("Run-2.b_c")
    assert not any(SEED_PATTERN.search(seed) for seed in ("", "a:b", "a b", "a\n", "é"))
