import numpy as np
import pytest
from scipy.stats import rankdata

from consilience.lru import Lru
from consilience.ranks import best_first, ranks, ranks_at


@pytest.mark.parametrize("seed", range(10))
def test_ranks_and_display_order_equal_their_definitions(seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, 6, (4, 15)).astype(np.float32)
    scores[rng.random(scores.shape) < 0.3] = np.nan
    np.testing.assert_array_equal(ranks(scores), rankdata(-scores, axis=1, nan_policy="omit"))
    id_order, row = rng.permutation(15), scores[0]
    expected = sorted(np.flatnonzero(~np.isnan(row)), key=lambda at: (-row[at], id_order[at]))
    for top in (1, 4, 99, None):
        assert best_first(row, id_order, top).tolist() == expected[:top]


def test_the_cache_forgets_what_was_used_least_recently():
    cache = Lru(4, len)
    cache.put("a", b"aa")
    cache.put("b", b"bb")
    cache.get("a")
    cache.put("c", b"c")
    cache.put("d", b"too large")
    assert [cache.get(key) for key in "abcd"] == [b"aa", None, b"c", None]


def test_ranks_at_a_few_places_equal_those_of_all():
    rng = np.random.default_rng(0)
    scores = np.where(rng.random((3, 2, 40)) < 0.3, np.nan, rng.integers(0, 9, (3, 2, 40))).astype(np.float32)
    for places in (np.array([7, 0, 39, 7]), np.arange(40), np.arange(0)):
        np.testing.assert_array_equal(ranks_at(scores, places), ranks(scores)[..., places])
