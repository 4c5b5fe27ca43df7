import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from croupier_tournament.run.play_order import in_bands


@given(st.integers(2, 30), st.integers(1, 3), st.integers(1, 40))
def test_every_table_is_played_once_and_each_pairing_keeps_its_order(bots, rounds, processes):
    tables = list(itertools.permutations(range(1, bots + 1), 2)) * rounds

    def by_pairing(indices):
        return sorted(indices, key=lambda index: sorted(tables[index]))

    assert by_pairing(in_bands(np.array(tables), processes)) == by_pairing(range(len(tables)))
