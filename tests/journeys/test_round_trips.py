import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from croupier import Host, InputError
from croupier.match.settings import MatchSettings
from croupier.replays.transcript import read_transcripts
from croupier.replays.verify_many import Verifier
from croupier.rules.compose import options_of
from croupier.runner.play import SingleMatch
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.single_matches import recording_singles

HOST = Host()
GAMES = HOST.names("game")
SEAT_COUNTS = {"openspiel": [2]}  # Its default game refuses the other counts that the class allows.

WILD = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


def house_rules(game):
    names = HOST.names("house rule", game)
    return st.lists(st.sampled_from(names), max_size=5) if names else st.just([])


def options(game, rules):
    parts = [HOST.game(game), *(HOST.find("house rule", name, game) for name in rules)]
    return {name: option for part in parts for name, option in options_of(part).items()}


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=30)
@given(st.data())
def test_any_recipe_is_refused_clearly_or_means_the_same_in_any_order(game, data):
    rules, seats = data.draw(house_rules(game)), data.draw(st.none() | st.integers(-1, 12))
    values = dict.fromkeys(options(game, rules), st.integers(0, 9) | WILD)
    chosen = data.draw(st.fixed_dictionaries({}, optional=values))
    shuffled = data.draw(st.permutations(rules))
    try:
        ruleset = HOST.ruleset(game, rules, chosen, seats)
    except InputError as error:
        if "fix its plugin" in str(error):
            raise
        with pytest.raises(InputError):
            HOST.ruleset(game, shuffled, chosen, seats)
    else:
        assert HOST.ruleset(game, shuffled, chosen, seats).message() == ruleset.message()
        assert HOST.ruleset(*json.loads(ruleset.identity)).message() == ruleset.message()


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=15)
@given(st.data(), st.text(), st.sampled_from([3000, 40, 1]))
def test_any_match_survives_being_stored_exported_and_verified(game, data, seed, step_limit):
    rules = data.draw(house_rules(game))
    numbers = [name for name, each in options(game, rules).items() if type(each.default) is int]
    chosen = data.draw(st.fixed_dictionaries(dict.fromkeys(numbers, st.integers(1, 4))))
    seats = data.draw(st.sampled_from(SEAT_COUNTS.get(game) or HOST.game(game).seat_counts))
    try:
        ruleset = HOST.ruleset(game, rules, chosen, seats)
    except InputError:
        reject()
    settings = MatchSettings(step_limit=step_limit)
    single = SingleMatch.prepare(HOST, ruleset, ["random"] * seats, seed, settings)
    played = single.verified_replay(match := single.play(person=None))
    bots = dict.fromkeys(match.table.bots, ("random", ""))
    with TemporaryDirectory() as folder:
        db, exported = Path(folder, "a.db"), Path(folder, "a.jsonl")
        with recording_singles(db, HOST.plugins, ruleset, single.secret, bots) as recording:
            recording.add(match)
        with Store.reading(db) as store:
            reader, [row] = ReplayReader(store), store.matches()
            stored = reader.replay(row)
            exported.write_text(reader.transcript(stored, row))
        [read] = read_transcripts(exported)
        (verifier := Verifier(HOST)).check_file(exported)
    assert not played.void
    assert not played.faults
    for copy in (stored, read.replay):
        assert vars(copy) | {"rules": tuple(copy.rules)} == vars(played)
    assert (verifier.report.dice_checked, verifier.report.failures) == (1, [])
