"""What changes on a large graph or on a cluster. Small limits stand in for a large graph."""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pyarrow.parquet
import pytest

from benchmarks import synthetic
from consilience.answers import Side
from consilience.bundle.reader import Bundle
from consilience.graph import catalog
from consilience.metapaths.listing import list_metapaths
from consilience.methods import Runtime, Training
from consilience.readers.graphs import read_graph
from consilience.readers.pairs import read_pairs
from consilience.requests import Preset, RankSettings
from consilience_paths import cases, probcbr
from consilience_rephetio import boosted_fit, selection
from consilience_workbench import bulk, export
from consilience_workbench.evaluation.metrics import pair_mrr
from consilience_workbench.plan import plan_methods


def test_the_generated_graph_has_minds_counts_heavy_tails_and_a_seed(data, tmp_path):
    counts = synthetic.metaedge_counts(data / "mind")
    assert sum(counts.values()) == 9_652_116
    for name in "ab":
        synthetic.generate(data / "mind", tmp_path / name, 0.05)
    assert (tmp_path / "a/edges.tsv").read_bytes() == (tmp_path / "b/edges.tsv").read_bytes()
    reading = read_graph(tmp_path / "a", ["indication"])
    graph = reading.graph
    assert (reading.duplicates, reading.self_loops, len(graph.schema.metaedges)) == (0, 0, len(counts))
    assert (len(graph.catalog.nodes), reading.edges) == pytest.approx((0.05 * 249_605, 0.05 * 9_652_116), rel=0.15)
    degrees = graph.degrees[graph.catalog.drugs.numbers]
    assert degrees.max() > 30 * np.median(degrees)
    assert len(read_pairs(tmp_path / "a/test.tsv", graph.catalog)) == len(graph.catalog.indications) // 10


@pytest.mark.parametrize("name", ["probcbr", "rephetio", "boosted"])
def test_a_method_still_finds_hidden_indications_past_every_limit(starter, monkeypatch, name):
    hidden, planned = starter.catalog.indications[::6], plan_methods([name], Preset.DEFAULT)[name]

    def mrr():
        training = Training(starter.without(hidden), Runtime())
        ranker = planned.method.load(training, part := planned.method.fit(training, planned.settings))
        by_drug = ranker.score(Side.DRUG, np.arange(87))
        np.testing.assert_allclose(ranker.score(Side.DISEASE, np.arange(by_drug.shape[1])).T, by_drug, atol=1e-4)
        return pair_mrr(ranker, training.catalog, hidden), part

    whole, _ = mrr()
    limits = {catalog: {"MOST_CASES": 40}, cases: {"MOST_PROGRAMS": 8, "SCREENING_CASES": 30}}
    limits |= {probcbr: {"MOST_SIGNATURES": 3}, boosted_fit: {"MOST_QUERIES": 35}}
    limits |= {selection: {"MOST_LONG": 10, "PROMISING": 10, "SCREENING_QUERIES": 40}}
    for module, values in limits.items():
        for constant, value in values.items():
            monkeypatch.setattr(module, constant, value)
    bounded, part = mrr()
    assert bounded > 0.75 * whole > 0.25
    lengths = Counter(map(len, part.facts.get("metapaths") or part.facts["programs"]))
    assert lengths[4] <= 10 < sum(len(own) == 4 for own in list_metapaths(starter.schema))
    assert name != "probcbr" or lengths.total() <= 8


def test_an_interrupted_export_resumes_where_it_stopped(bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "BLOCK_CELLS", 1)
    asked, stages = export.Export(Side.DRUG, RankSettings(), None, None), []

    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    export.export(Bundle(bundle), tmp_path / "whole.tsv", asked, None, lambda *_: None)
    with pytest.raises(KeyboardInterrupt):
        export.export(Bundle(bundle), tmp_path / "resumed.tsv", asked, None, interrupt)
    assert not (tmp_path / "resumed.tsv").exists()
    other = export.Export(Side.DRUG, RankSettings(), None, 1)
    assert export.export(Bundle(bundle), tmp_path / "resumed.tsv", other, None, lambda *_: None) == 87
    export.export(Bundle(bundle), tmp_path / "resumed.tsv", asked, None, lambda *own: stages.append(own))
    assert [own for own in stages if own[0] == "ranking"][-1] == ("ranking", 1, 1)
    assert ("writing", 3, 3) in stages
    assert (tmp_path / "resumed.tsv").read_bytes() == (tmp_path / "whole.tsv").read_bytes()
    assert {own.name for own in tmp_path.iterdir()} == {"whole.tsv", "resumed.tsv"}


@pytest.mark.long
def test_a_cluster_that_loses_a_node_trains_tunes_and_exports_as_one_process_does(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.workbench.on_cluster", tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["nodes that ran tasks"] == 2
    assert seen["nodes alive"] == [False, True]
    assert all(count > 1 for count in seen["tasks"].values())
    alone, shared = tmp_path / "alone", tmp_path / "shared"
    assert Bundle(alone / "bundle").digest == Bundle(shared / "bundle").digest
    assert (alone / "study/settings.json").read_text() == (shared / "study/settings.json").read_text()
    assert pyarrow.parquet.read_table(alone / "all.parquet") == pyarrow.parquet.read_table(shared / "all.parquet")
