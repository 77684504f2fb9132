from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from consilience.answers import Side
from consilience.metapaths.listing import list_metapaths
from consilience.methods import Runtime, Training
from consilience_paths import neighbourhoods
from consilience_paths.cbr import CBR, CbrSettings
from consilience_paths.probcbr import PROBCBR, ProbCbrSettings, cluster_drugs
from consilience_workbench.local import LocalBundle
from tests.support import ids, random_graph


class Naive:
    """CBR and probCBR with loops and dictionaries."""

    def __init__(self, graph, oracle):
        self.drugs, self.diseases = ids(graph.catalog.drugs), ids(graph.catalog.diseases)
        steps, [treats] = graph.schema.steps, graph.schema.targets
        self.programs = list_metapaths(graph.schema, 3)
        self.answers = {drug: oracle.next[treats, drug] for drug in self.drugs}
        self.cases = [drug for drug in self.drugs if self.answers[drug]]
        self.relations = {drug: {step for step in steps if oracle.next[step, drug]} for drug in self.drugs}
        self.adjacent = {drug: set().union(*(oracle.next[step, drug] for step in steps)) for drug in self.drugs}
        self.ends, self.votes = {}, defaultdict(float)
        for drug in self.drugs:
            for program in self.programs:
                paths = oracle.paths(drug, program)
                self.ends[drug, program] = Counter(path[-1] for path in paths)
                for path in paths:
                    if path[-1] in self.answers[drug]:
                        degrees = [sum(len(oracle.next[step, node]) for step in steps) for node in path[:-1]]
                        self.votes[drug, program] += 1 / np.prod(degrees)

    def nearest(self, drug, count):
        def likeness(sets, other):
            return Fraction(len(sets[drug] & sets[other]) ** 2, len(sets[other]))

        others = [case for case in self.cases if case != drug]
        return sorted(others, key=lambda c: (-likeness(self.relations, c), -likeness(self.adjacent, c), c))[:count]

    def table(self, merit, limit, term):
        table = np.zeros((len(self.drugs), len(self.diseases)))
        for row, drug in enumerate(self.drugs):
            merits = {program: merit(drug, program) for program in self.programs if self.ends[drug, program]}
            for program in sorted(filter(merits.get, merits), key=lambda p: -np.float32(merits[p]))[:limit]:
                for disease, paths in self.ends[drug, program].items():
                    table[row, self.diseases.index(disease)] += term(merits[program], paths)
        return np.where(table > 0, table, np.nan)

    def cbr(self, settings):
        def votes(drug, program):
            return sum(self.votes[case, program] for case in self.nearest(drug, settings.neighbours))

        return self.table(votes, settings.programs, lambda _, paths: paths)

    def probcbr(self, settings):
        steps = sorted(set().union(*self.relations.values()))
        vectors = [[step in self.relations[drug] for step in steps] for drug in self.drugs]
        labels = fcluster(linkage(np.array(vectors, float), "average", "cosine"), settings.cluster_distance, "distance")
        cluster = dict(zip(self.drugs, labels, strict=True))

        def weight(cases, program):
            if not (votes := sum(self.votes[case, program] for case in cases)):
                return 0
            prior = votes / sum(self.votes[case, other] for case in cases for other in self.programs)
            hits = sum(self.ends[case, program][disease] for case in cases for disease in self.answers[case])
            return prior * hits / sum(self.ends[case, program].total() for case in cases)

        def merit(drug, program):
            if not any(self.votes[case, program] for case in self.nearest(drug, settings.neighbours)):
                return 0
            return weight([c for c in self.cases if cluster[c] == cluster[drug]], program) or weight(
                self.cases, program
            )

        return self.table(merit, settings.programs, lambda merit, _: merit)


def fitted_table(method, graph, settings):
    training = Training(graph, Runtime())
    return method.load(training, method.fit(training, settings)).score(Side.DRUG, np.arange(len(graph.catalog.drugs)))


@pytest.mark.parametrize("seed", range(4))
def test_cbr_and_probcbr_equal_the_naive_versions(tmp_path, seed):
    graph, oracle = random_graph(tmp_path, seed, size=9, density=0.15)
    naive = Naive(graph, oracle)
    for settings in (CbrSettings(), CbrSettings(neighbours=2, programs=4)):
        np.testing.assert_array_equal(fitted_table(CBR, graph, settings), naive.cbr(settings))
    for settings in (ProbCbrSettings(), ProbCbrSettings(neighbours=2, programs=5, cluster_distance=0.11)):
        np.testing.assert_allclose(fitted_table(PROBCBR, graph, settings), naive.probcbr(settings), rtol=1e-5)


def test_clusters_equal_scipys_average_linkage():
    rng = np.random.default_rng(0)
    signatures = (rng.random((12, 200)) < rng.random((12, 1)))[rng.integers(0, 12, 40)]
    expected = fcluster(linkage(signatures.astype(float), "average", "cosine"), 0.4, "distance")
    found = cluster_drugs(signatures, 0.4)
    assert 1 < len(set(found)) < 12
    np.testing.assert_array_equal(found[:, None] == found, expected[:, None] == expected)


def ask(bundle, url):
    """A new replica's answer, and how many of its lookups missed."""
    misses = neighbourhoods.LOOKUPS.labels("miss")._value
    before = misses.get()
    with LocalBundle(bundle, Runtime(redis_url=url, cache_seconds=500)) as replica:
        return replica.rank_diseases("aspirin", methods=["cbr", "probcbr"], strict=True), misses.get() - before


def test_redis_shares_subgraphs_and_never_changes_an_answer(bundle, local, redis_server):
    expected, client = local.rank_diseases("aspirin", methods=["cbr", "probcbr"]), redis_server.client
    assert ask(bundle, redis_server.url) == (expected, 1)
    assert ask(bundle, redis_server.url) == (expected, 0)
    [key] = client.keys()
    assert local.bundle.digest in key.decode()
    assert 0 < client.ttl(key) <= 500
    entry = client.get(key)
    for corrupt in (
        *(entry[:at] + bytes([entry[at] ^ 1]) + entry[at:][1:] for at in (-1, len(entry) // 2)),
        entry[:9],
        b"",
    ):
        client.set(key, corrupt)
        assert ask(bundle, redis_server.url) == (expected, 1)
    redis_server.process.kill()
    redis_server.process.wait()
    assert ask(bundle, redis_server.url)[0] == expected
