import pytest

from croupier_tournament.run.table_picker import most_in_play


@pytest.mark.parametrize(
    ("bots", "seconds", "matches"),
    [(2, 1e-4, 1024), (20, 1e-4, 5120), (400, 1e-4, 8192), (40, 5e-4, 2000), (40, 0.1, 1024)],
)
def test_only_a_large_field_of_quick_bots_has_more_matches_in_play(bots, seconds, matches):
    assert most_in_play(bots, seconds) == matches
