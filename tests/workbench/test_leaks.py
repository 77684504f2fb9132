"""Accuracy must come from the graph, and not from the answers. With `-s`, the tests print what they measure."""

import gzip
from dataclasses import dataclass

import numpy as np
import pytest

from consilience.answers import Side
from consilience.bundle.writer import write_bundle
from consilience.examples import Examples
from consilience.graph.pairs import Pairs
from consilience.methods import Method, Part, Settings
from consilience.readers.graphs import read_graph
from consilience.requests import Preset, RankSettings
from consilience_ensemble.stack import STACK
from consilience_kge.pykeen_voter import TableRanker
from consilience_workbench.evaluation.metrics import bootstrap, filtered_ranks, rank_metrics
from consilience_workbench.evaluation.trial import Trial
from consilience_workbench.graphs import STARTER
from consilience_workbench.local import LocalBundle
from consilience_workbench.plan import Planned, plan_methods
from consilience_workbench.training import Job, train
from tests.support import write_graph


@dataclass
class Tables:
    nodes: list
    edges: list
    treats: str
    palliates: str

    @property
    def indications(self):
        return [edge[::2] for edge in self.edges if edge[1] == self.treats]

    def without(self, pairs):
        ends = {*pairs, *(pair[::-1] for pair in pairs)}
        return [edge for edge in self.edges if edge[::2] not in ends]

    def trained(self, folder, edges, hidden=(), more_nodes=()):
        """All methods on these edges, asked for the hidden pairs of ids; and the graph before hiding."""
        graph = read_graph(write_graph(folder / "graph", edges, [*self.nodes, *more_nodes]), [self.treats]).graph
        pairs = graph.catalog.pairs(hidden)
        result = train(graph, Job(plan_methods((), Preset.QUICK), held_out=pairs, permutations=0))
        write_bundle(folder / "bundle", result.graph, result.parts, result.manifest, replace=False)
        return Trial(LocalBundle(folder / "bundle"), list(result.manifest.methods), pairs, Pairs.joined()), graph


@pytest.fixture(scope="module", params=["starter", pytest.param("hetionet", marks=pytest.mark.slow)])
def tables(request):
    def rows(pattern):
        [path] = folder.glob(pattern)
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return [tuple(line.split("\t")) for line in content.decode().splitlines()[1:]]

    folder = STARTER if request.param == "starter" else request.getfixturevalue("data") / "hetionet"
    return Tables(rows("*nodes*"), rows("*edges*"), *(("treats", "palliates") if folder == STARTER else ("CtD", "CpD")))


def shuffled(pairs):
    """Swapping the diseases of two indications keeps every degree."""
    for i, j in np.random.default_rng(0).integers(len(pairs), size=(30 * len(pairs), 2)):
        swapped = (pairs[i][0], pairs[j][1]), (pairs[j][0], pairs[i][1])
        if not any(pair in pairs for pair in swapped):
            pairs[i], pairs[j] = swapped
    return pairs


def systems_beyond_degree(trial, whole):
    """Those whose MRR is above that of the full graph's indication counts, with intervals that hold together."""
    drugs = np.unique(trial.answers.drugs)
    answers, others = trial.labels(Side.DRUG, drugs)
    rows, columns = np.nonzero(answers)

    def mrr(scores):
        return rank_metrics(filtered_ranks(scores, others, rows, columns), rows, bootstrap(len(drugs), 0))["mrr"]

    degree = mrr(np.broadcast_to(whole.catalog.answers[Side.DISEASE].degrees(), answers.shape))
    systems = {name: mrr(scores) for name, scores in trial.systems(Side.DRUG, drugs).items()}
    print(f"full-graph degree {degree[0]:.3f};", *(f"{name} {own[0]:.3f};" for name, own in systems.items()))
    return {name for name, own in systems.items() if np.quantile(own - degree, 0.003) > 0}


def test_with_shuffled_indications_nothing_beats_degree_but_a_planted_leak_does(tmp_path, tables):
    pairs = shuffled(tables.indications)
    edges = [edge for edge in tables.edges if edge[1] != tables.treats]
    edges += [(drug, tables.treats, disease) for drug, disease in pairs]
    assert systems_beyond_degree(*tables.trained(tmp_path / "shuffled", edges, pairs[::3])) == set()

    trials = [(f"Trial::{number}", f"trial {number}", "Trial") for number in range(len(pairs))]
    edges += [(trial[0], "studies", end) for trial, pair in zip(trials, pairs, strict=True) for end in pair]
    assert systems_beyond_degree(*tables.trained(tmp_path / "leaky", edges, pairs[::3], trials)) >= {
        "learned",
        "boosted",
    }


def test_deleting_the_held_out_edges_from_the_files_gives_the_same_bundle(tmp_path, tables):
    hidden = tables.indications[::6]
    edges = [*tables.edges, *((drug, tables.palliates, disease) for drug, disease in tables.indications[::4])]
    held_out, _ = tables.trained(tmp_path / "held-out", edges, hidden)
    deleted, _ = tables.trained(tmp_path / "deleted", Tables([], edges, "", "").without(hidden))
    assert held_out.local.bundle.manifest.files == deleted.local.bundle.manifest.files


def support_gains(folder, tables, unknown):
    """How much the pairs gain, in minus log rank and in score, when they palliate as half of the indications do."""
    edges = tables.without(unknown)
    edges += [(drug, tables.palliates, ill) for drug, ill in tables.indications[1::2] if (drug, ill) not in unknown]
    places = []
    for name, more in (("plain", []), ("supported", [(drug, tables.palliates, ill) for drug, ill in unknown])):
        trial, graph = tables.trained(folder / name, edges + more)
        drugs, at = np.arange(len(graph.catalog.drugs)), graph.catalog.pairs(unknown)
        fused = trial.local.fusion.fuse(Side.DRUG, drugs, trial.bulk.tables(Side.DRUG, drugs), RankSettings())
        places.append([-np.log(fused.details().rank[at.drugs, at.diseases]), fused.score[at.drugs, at.diseases]])
    ranked = ~np.isnan(places[0][0])  # Every method abstains for a node that is left with no edge.
    return np.subtract(places[1], places[0])[:, ranked]


@pytest.mark.long
def test_a_supporting_direct_edge_does_not_lower_a_pair(tmp_path, tables):
    """Every indication is unknown once: the pairs of one training move together, so one part alone can mislead."""
    gains = np.hstack([support_gains(tmp_path / str(at), tables, tables.indications[at::3]) for at in range(3)])
    (rank_gain, score_gain), (rank_error, score_error) = gains.mean(axis=1), gains.std(axis=1) / len(gains.T) ** 0.5
    print(f"score {score_gain:+.3f} ± {score_error:.3f}; log rank {-rank_gain:+.3f} ± {rank_error:.3f}")
    assert score_gain > 0
    assert rank_gain > -2 * rank_error


@pytest.mark.parametrize("source", ["graph", "examples"])
def test_a_method_that_only_remembers_the_indications_looks_useless_to_the_stack(starter, source):
    def examples(whole):
        known = whole.catalog.indications
        return Examples(known, np.ones(len(known), bool), np.ones(len(known)), np.zeros((len(known), 0)))

    def fit(training, settings):
        catalog = training.catalog
        known = catalog.indications if source == "graph" else training.seen(training.once("all", examples)).pairs
        scores = np.random.default_rng(0).random((len(catalog.drugs), len(catalog.diseases)), np.float32)
        scores[known.drugs, known.diseases] += 5
        return Part({"scores": scores})

    plan = {"memory": Planned("kge", Method("memory", Settings(), fit, TableRanker), Settings())}
    stack = train(starter, Job(plan)).parts[STACK].arrays
    heights, labels = stack["features"][:, 0, 0], stack["labels"]
    assert labels.sum() == len(starter.catalog.indications)
    assert heights[labels].mean() == pytest.approx(np.average(heights, weights=stack["counts"]), abs=0.3)
