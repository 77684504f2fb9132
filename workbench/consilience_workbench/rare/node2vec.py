"""node2vec (Grover and Leskovec 2016) at its defaults: skip-gram with negative sampling, on random walks."""

import numpy as np

from consilience.arrays import Floats, Ints
from consilience.compiled import compiled_sum
from consilience.graph.links import Links

DIMENSIONS, WALKS, WALK_LENGTH, WINDOW = 128, 10, 80, 10
NEGATIVES, NOISE_EXPONENT = 5, 0.75
FIRST_RATE, LAST_RATE = 0.025, 0.0001


def random_walks(links: Links, random: np.random.Generator) -> Ints:
    """Walks by steps: `WALKS` from every node, in random order. At p = q = 1, every edge has the same chance."""
    degrees = links.degrees()
    steps = [random.permutation(np.tile(np.arange(len(degrees), dtype=np.int32), WALKS))]
    while len(steps) < WALK_LENGTH:
        steps.append(links.indices[links.indptr[steps[-1]] + random.integers(degrees[steps[-1]])])
    return np.stack(steps, axis=1)


def node2vec(links: Links, seed: int) -> Floats:
    """A unit vector for each node. One thread trains them, so that a seed gives the same ones."""
    random = np.random.default_rng(seed)
    walks = random_walks(links, random)
    visits = np.bincount(walks.ravel())
    noise = np.repeat(np.arange(len(visits), dtype=np.int32), np.ceil(visits**NOISE_EXPONENT).astype(int))
    vectors = (random.uniform(-1, 1, (len(visits), DIMENSIONS)) / DIMENSIONS).astype(np.float32)
    _skip_gram(walks, noise, vectors, np.zeros_like(vectors), random)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@compiled_sum
def _skip_gram(walks: Ints, noise: Ints, vectors: Floats, contexts: Floats, random: np.random.Generator) -> None:
    """One pass. Each neighbour in a walk learns to tell the node at the centre from nodes drawn out of `noise`."""
    change = np.empty(DIMENSIONS, np.float32)
    for number, walk in enumerate(walks):
        rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * number / len(walks)
        for place, centre in enumerate(walk):
            reach = 1 + int(random.random() * WINDOW)  # So nearer neighbours count more often.
            for other in range(max(place - reach, 0), min(place + reach + 1, len(walk))):
                if other == place:
                    continue
                vector = vectors[walk[other]]
                change[:] = 0
                _contrast(vector, contexts[centre], 1, rate, change)
                for _ in range(NEGATIVES):
                    drawn = noise[int(random.random() * len(noise))]
                    if drawn != centre:
                        _contrast(vector, contexts[drawn], 0, rate, change)
                vector += change


@compiled_sum
def _contrast(vector: Floats, context: Floats, label: int, rate: float, change: Floats) -> None:
    """A step of logistic regression. `context` moves at once, and the vector's move is added to `change`."""
    score = np.float32(0)
    for at in range(len(vector)):
        score += vector[at] * context[at]
    step = np.float32(rate * (label - 1 / (1 + np.exp(-score))))
    for at in range(len(vector)):
        change[at] += step * context[at]
        context[at] += step * vector[at]
