import os

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from consilience.answers import PathKind, Side
from consilience.examples import Examples
from consilience.graph.pairs import Pairs
from consilience.logistic import fit_logistic
from consilience.metapaths.count import PathCounter
from consilience.metapaths.listing import list_metapaths, parse_metapath, path_kind
from consilience.metapaths.weights import Damped
from consilience.methods import Runtime, Training
from consilience_rephetio.analogies import Analogies
from consilience_rephetio.analogy_fit import JOINT_RIDGE, RIDGE, fit_analogies, fix_profiles
from consilience_rephetio.boosted import MECHANISM
from consilience_rephetio.exclusions import is_excluded
from consilience_rephetio.features import left_out
from consilience_rephetio.rephetio import REPHETIO, RephetioSettings
from consilience_rephetio.rows import Rows
from consilience_rephetio.selection import select_metapaths
from consilience_rephetio.trees import Trees, fit_booster, tree_arrays
from consilience_rephetio.workers import TASKS
from tests.support import random_graph


def test_the_elastic_net_equals_scikit_learns_where_no_weight_wants_to_be_negative():
    rng = np.random.default_rng(0)
    features = rng.random((600, 4))
    labels = rng.random(600) < expit(features @ [4, 2, 0, 1] - 4)
    expected = LogisticRegression(alpha=5, l1_ratio=0.8, solver="saga", tol=1e-9, max_iter=9999).fit(features, labels)
    weights, intercept = fit_logistic(features, labels, l1=4, l2=1)
    np.testing.assert_allclose([*weights, intercept], [*expected.coef_[0], *expected.intercept_], atol=5e-3)
    assert fit_logistic(1 - features, labels, l1=4, l2=1)[0][0] == 0


def test_trees_score_as_lightgbm_does():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3000, 6)).astype(np.float32) * (rng.random((3000, 6)) < 0.7)
    examples = Examples(
        None, rng.random(3000) < expit(features[:, 0] * features[:, 1] - 1), rng.random(3000) + 1, features
    )
    booster = fit_booster(examples, 30, num_leaves=40)
    np.testing.assert_allclose(
        Trees(tree_arrays(booster)).logits(Rows.of([features.T])), booster.predict(features, raw_score=True)
    )


def test_analogies_equal_their_definitions(starter):
    catalog = starter.catalog
    treats = catalog.known(Side.DRUG, np.arange(len(catalog.drugs))).astype(np.float32)
    cases = {side: np.unique(catalog.indications.on(side)) for side in Side}
    arrays = fit_analogies(starter, fix_profiles(starter, True))

    def cosines(side):
        indptr, indices, values, parts, squares = (
            arrays[f"{side}_{name}"] for name in ("indptr", "indices", "values", "parts", "squares")
        )
        weights, profiles = np.array([1, 0.7, 1, 1, 0]), sparse.csr_array((values, indices, indptr)).toarray()
        unit = profiles * weights[parts] ** 0.5 / np.sqrt(np.maximum(squares @ weights, 1e-12))[:, None]
        np.testing.assert_allclose(np.square(unit[cases[side]]).sum(axis=1), 1, rtol=1e-5)
        return unit @ unit[cases[side]].T

    (drugs, diseases), analogies = map(cosines, Side), Analogies(starter, arrays)
    labels = treats[np.ix_(*cases.values())]
    kernel = np.kron(drugs[cases[Side.DRUG]], diseases[cases[Side.DISEASE]])
    coefficients = np.linalg.solve(kernel + JOINT_RIDGE * np.eye(len(kernel)), labels.ravel())
    for drug, disease in [(3, 7), (40, 21), (86, 49), (catalog.indications.drugs[9], catalog.indications.diseases[9])]:
        [found] = analogies.of(Pairs(np.array([drug]), np.array([disease])))
        others = cases[Side.DRUG] != drug
        like, treating = drugs[drug, others], treats[cases[Side.DRUG][others], disease]
        ridge = KernelRidge(RIDGE, kernel="precomputed").fit(drugs[cases[Side.DRUG][others]][:, others], treating)
        expected = {
            0: np.kron(drugs[drug], diseases[disease]) @ coefficients,
            1: (like * treating).max(),
            7: like @ treating / (treats[:, disease].sum() + 1),
            13: like**3 @ treating / ((like**3).sum() + 0.05),
            19: ridge.predict(like[None])[0],
        }
        np.testing.assert_allclose(found[list(expected)], list(expected.values()), atol=1e-4)
        np.testing.assert_allclose(analogies.row(Side.DISEASE, disease, np.array([drug]))[:, 0], found, atol=1e-6)


def test_the_mechanism_ranker_ignores_what_similar_drugs_treat(local, starter):
    part = local.bundle.part("mechanism")
    scores = [
        MECHANISM.load(Training(graph, Runtime()), part).score(Side.DRUG, np.arange(87))
        for graph in (starter, local.bundle.graph)
    ]
    np.testing.assert_array_equal(*scores)
    ranking = local.rank_diseases("aspirin", mechanism_only=True)
    assert [status.method for status in ranking.header.methods] == ["mechanism"]
    assert {path.kind for candidate in ranking.candidates for path in candidate.paths} == {PathKind.MECHANISM}


def test_each_example_is_counted_on_the_graph_without_its_own_edges(tmp_path):
    graph, _ = random_graph(tmp_path, 0)
    metapaths, pairs = list_metapaths(graph.schema), Pairs.grid(Side.DRUG, np.arange(3), len(graph.catalog.diseases))
    features = left_out(Training(graph, Runtime()), pairs, metapaths, [0.4, 0.9])
    assert graph.catalog.indications.contains(pairs).sum() > 3
    for row, pair in enumerate(pairs[own : own + 1] for own in range(len(pairs))):
        expected = PathCounter(graph.without(pair), Damped(0.4), Damped(0.9)).pairs(pair, metapaths)
        np.testing.assert_allclose(features[row], expected[0], rtol=1e-6)


def test_selection_keeps_the_telling_metapaths(starter):
    selected = select_metapaths(Training(starter, Runtime()), list_metapaths(starter.schema), 0.4, 8)
    codes = [starter.schema.abbreviate(*metapath) for metapath in selected]
    assert len(codes) == 8
    assert {"CiGaD", "CiPCiCtD"} <= set(codes)


@pytest.mark.parametrize(
    ("code", "excluded"),
    [("CiGaD", False), ("CiGpPpGaD", False), ("CtDrD", True), ("CiGaDrD", True), ("CiGiCtD", True), ("CiPCiCtD", True)],
)
def test_mayers_exclusions(starter, code, excluded):
    assert is_excluded(starter.schema, parse_metapath(starter.schema, code)) == excluded


def test_with_the_exclusions_the_model_rests_on_mechanisms(starter):
    part = REPHETIO.fit(Training(starter, Runtime()), RephetioSettings(exclusions=True))
    assert {path_kind(starter.schema, metapath) for metapath in part.facts["metapaths"]} == {PathKind.MECHANISM}


def test_ray_gives_the_same_model_and_scores_and_leaves_the_environment_alone(starter):
    results, environment, tasks = [], dict(os.environ), [TASKS._value.get()]
    for address in (None, "local"):
        with Training(starter, Runtime(ray_address=address)) as training:
            ranker = REPHETIO.load(training, REPHETIO.fit(training, RephetioSettings()))
            tasks.append(TASKS._value.get())
            results.append([ranker.score(Side.DRUG, queries) for queries in (np.arange(87), np.array([5]))])
            assert dict(os.environ) == environment
    for alone, on_ray in zip(*results, strict=True):
        np.testing.assert_array_equal(alone, on_ray)
    assert tasks[0] == tasks[1] < tasks[2] < TASKS._value.get()


def test_the_model_for_untreated_diseases_sees_nothing_that_a_diseases_own_drugs_change(starter):
    catalog, known = starter.catalog, starter.catalog.indications
    disease = int(np.bincount(known.diseases).argmax())
    pairs, described = Pairs.grid(Side.DISEASE, np.array([disease]), len(catalog.drugs)), []
    for graph in (starter, starter.without(known[known.diseases == disease])):
        analogies = Analogies(graph, fit_analogies(graph, fix_profiles(graph, True)))
        described.append(analogies.of(pairs))
    others = ~catalog.known(Side.DISEASE, np.array([disease]))[0]
    changes = np.abs(described[0] - described[1])[others].max(axis=0) / (np.abs(described[0]).max(axis=0) + 1e-9)
    seen = analogies.without_diseases_drugs()
    assert changes[seen].max() < 0.2 < np.median(changes[~seen])
    assert (described[1][:, seen].std(axis=0) > 0).sum() >= 8
