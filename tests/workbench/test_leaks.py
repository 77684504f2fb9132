"""Accuracy must come from the graph, and not from the answers."""

import numpy as np

from consilience.answers import Side
from consilience.bundle.writer import write_bundle
from consilience.graph.pairs import Pairs
from consilience.readers.graphs import read_graph
from consilience.requests import Preset, RankSettings
from consilience_workbench.evaluation.metrics import bootstrap, filtered_ranks, rank_metrics
from consilience_workbench.evaluation.trial import Trial
from consilience_workbench.graphs import STARTER
from consilience_workbench.local import LocalBundle
from consilience_workbench.plan import plan_methods
from consilience_workbench.training import Job, train
from tests.support import write_graph

NODES, EDGES = (
    [tuple(line.split("\t")) for line in (STARTER / name).read_text().splitlines()[1:]]
    for name in ("nodes.tsv", "edges.tsv")
)


def trained(folder, edges, hidden=(), nodes=NODES):
    """A model of all methods, asked for the hidden pairs of ids."""
    graph = read_graph(write_graph(folder / "graph", edges, nodes), ["treats"]).graph
    pairs = Pairs(
        *(np.array([graph.catalog.names[side].find(own[end]) for own in hidden], int) for end, side in enumerate(Side))
    )
    result = train(graph, Job(plan_methods((), Preset.QUICK), held_out=pairs))
    write_bundle(folder / "bundle", result.graph, result.parts, result.manifest, replace=False)
    return Trial(LocalBundle(folder / "bundle"), list(result.manifest.methods), pairs, Pairs.joined()), graph


def shuffled_indications(seed):
    """Swapping the diseases of two indications keeps every degree."""
    rng, pairs = np.random.default_rng(seed), [(a, b) for a, relation, b in EDGES if relation == "treats"]
    for i, j in rng.integers(len(pairs), size=(30 * len(pairs), 2)):
        swapped = (pairs[i][0], pairs[j][1]), (pairs[j][0], pairs[i][1])
        if not set(swapped) & set(pairs):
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
    return {
        name for name, scores in trial.systems(Side.DRUG, drugs).items() if np.quantile(mrr(scores) - degree, 0.003) > 0
    }


def test_with_shuffled_indications_nothing_beats_degree_but_a_planted_leak_does(tmp_path):
    pairs = shuffled_indications(0)
    edges = [edge for edge in EDGES if edge[1] != "treats"] + [(drug, "treats", disease) for drug, disease in pairs]
    assert systems_beyond_degree(*trained(tmp_path / "shuffled", edges, pairs[::3])) == set()

    trials = [(f"Trial::{number}", f"trial {number}", "Trial") for number in range(len(pairs))]
    edges += [(trial[0], "studies", end) for trial, pair in zip(trials, pairs, strict=True) for end in pair]
    assert systems_beyond_degree(*trained(tmp_path / "leaky", edges, pairs[::3], NODES + trials)) >= {
        "learned",
        "boosted",
    }


def test_deleting_the_held_out_edges_from_the_files_gives_the_same_bundle(tmp_path, local):
    hidden = set(local.bundle.manifest.held_out)
    trial, _ = trained(tmp_path, [edge for edge in EDGES if edge[::2] not in hidden])
    assert trial.local.bundle.manifest.files == local.bundle.manifest.files


def test_a_supporting_direct_edge_does_not_lower_a_pair(tmp_path):
    """Half of the indications also `palliate`. Then some pairs that are no indications get that edge too."""
    pairs = [edge[::2] for edge in EDGES if edge[1] == "treats"]
    unknown = pairs[::5]
    edges = [edge for edge in EDGES if edge[::2] not in unknown]
    edges += [(drug, "palliates", disease) for drug, disease in pairs[1::2] if (drug, disease) not in unknown]
    places = []
    for name, more in (("plain", []), ("supported", [(drug, "palliates", disease) for drug, disease in unknown])):
        trial, graph = trained(tmp_path / name, edges + more)
        drugs = np.arange(len(graph.catalog.drugs))
        fused = trial.local.fusion.fuse(Side.DRUG, drugs, trial.bulk.tables(Side.DRUG, drugs), RankSettings())
        at = [[graph.catalog.names[side].find(own[end]) for own in unknown] for end, side in enumerate(Side)]
        places.append((fused.rank[*at], fused.score[*at]))
    (ranks, scores), (supported_ranks, supported_scores) = places
    assert np.mean(np.log(supported_ranks / ranks)) <= 0.02
    assert np.mean(supported_scores - scores) >= 0
