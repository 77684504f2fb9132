"""How scores become ranks."""

import numpy as np

from consilience.arrays import Floats, Ints


def ranks(scores: Floats) -> Floats:
    """Ranks along the last axis from 1 for the highest score. Ties share their average rank, and NaN stays NaN."""
    rows = -scores.reshape(-1, scores.shape[-1])
    order = np.argsort(rows, axis=1) + np.arange(0, rows.size, rows.shape[1])[:, None]
    ordered = rows.take(order)
    opens_tie = np.ones(rows.shape, bool)
    opens_tie[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(opens_tie)
    lengths = np.diff(starts, append=rows.size)
    ranked = np.empty(rows.size)
    ranked[order.ravel()] = np.repeat(starts % rows.shape[1] + (lengths + 1) / 2, lengths)
    return np.where(np.isnan(scores), np.nan, ranked.reshape(scores.shape))


def ranks_at(scores: Floats, places: Ints) -> Floats:
    """`ranks(scores)[..., places]`, which for a few places is far quicker."""
    rows = -scores.reshape(-1, scores.shape[-1])
    found = [
        (ordered.searchsorted(own, "left") + ordered.searchsorted(own, "right") + 1) / 2
        for ordered, own in zip(np.sort(rows), rows[:, places], strict=True)
    ]
    return np.where(np.isnan(scores[..., places]), np.nan, np.reshape(found, (*scores.shape[:-1], len(places))))


def best_first(scores: Floats, id_order: Ints, top: int | None) -> Ints:
    """The positions of the `top` highest scores in display order: ties by id, and nothing unreached."""
    reached = np.flatnonzero(~np.isnan(scores))
    if top is not None and top < len(reached):
        reached = reached[scores[reached] >= np.partition(scores[reached], -top)[-top]]
    return reached[np.lexsort((id_order[reached], -scores[reached]))[:top]]
