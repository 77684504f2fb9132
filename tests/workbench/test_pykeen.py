import json

import numpy as np
import pytest
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.pipeline import pipeline
from pykeen.triples import TriplesFactory

from consilience.answers import Policy, Side
from consilience.errors import InvalidInputError
from consilience_workbench.graphs import STARTER
from consilience_workbench.local import LocalBundle


@pytest.mark.parametrize("method", ["transe", "distmult", "complex", "rotate"])
def test_pykeens_evaluator_gives_an_exported_model_our_figures(run, bundle, local, tmp_path, method):
    assert run("export-pykeen", "--bundle", bundle, "--method", method, "--out", tmp_path / "run").status == 0
    model = torch.load(tmp_path / "run/trained_model.pkl", weights_only=False)
    training = TriplesFactory.from_path_binary(tmp_path / "run/training_triples")
    testing = training.map_triples(
        np.array([(drug, "treats", disease) for drug, disease in local.bundle.manifest.held_out])
    )
    ours = json.loads(run("evaluate", "--bundle", bundle, "--methods", method, "--format", "json").out)
    for side, target in zip(Side, ("tail", "head"), strict=True):
        expected = RankBasedEvaluator().evaluate(
            model,
            testing,
            batch_size=64,
            use_tqdm=False,
            targets=[target],
            additional_filter_triples=[training.mapped_triples],
            restrict_entities_to=local.bundle.catalog.axis(side.other).numbers.tolist(),
            do_time_consuming_checks=False,
        )
        for name in ("mrr", "hits@1", "hits@3", "hits@10"):
            found = ours[f"{side}_to_{side.other}"]["systems"][method][name]["value"]
            assert found == pytest.approx(expected.get_metric(f"{target}.realistic.{name}"), abs=1e-6)


def test_a_model_trained_by_name_votes_and_joins_the_stack(run, tmp_path):
    arguments = [
        "--methods",
        "cbr",
        "--pykeen",
        "SimplE",
        "--set",
        "pykeen_simple.triples=100000",
        "--set",
        "pykeen_simple.dimensions=32",
    ]
    assert run("train", "starter", "--out", tmp_path / "b", *arguments).status == 0
    with LocalBundle(tmp_path / "b") as local:
        assert set(local.rank_diseases("aspirin").candidates[0].method_ranks) == {"cbr", "pykeen_simple"}
        best = local.rank_diseases("aspirin", methods=["pykeen_simple"], include_known=True, top=5).candidates
        assert sum(own.known for own in best) >= 3


def test_an_imported_run_keeps_its_scores_and_may_not_have_seen_hidden_pairs(run, tmp_path):
    triples = TriplesFactory.from_labeled_triples(np.loadtxt(STARTER / "edges.tsv", str, delimiter="\t", skiprows=1))
    result = pipeline(
        training=triples,
        testing=triples,
        model="TuckER",
        model_kwargs={"embedding_dim": 8},
        epochs=1,
        random_seed=0,
        device="cpu",
    )
    result.save_to_directory(tmp_path / "My run")
    train = ["train", "starter", "--methods", "cbr", "--pykeen", tmp_path / "My run", "--out"]
    assert run(*train, tmp_path / "b").status == 0
    with LocalBundle(tmp_path / "b") as local:
        [best] = local.rank_drugs(
            "gout", methods=["pykeen_my_run"], policy=Policy.UNION, top=1, include_known=True
        ).candidates
        drugs = local.bundle.catalog.drugs.table["id"].to_pylist()
        scores = result.model.predict_hrt(
            triples.map_triples(np.array([(own, "treats", "Disease::gout") for own in drugs]))
        )
        assert best.node.id == drugs[scores.argmax()]
        assert "pykeen_my_run" in local.rank_drugs("gout").candidates[0].method_ranks
        with pytest.raises(InvalidInputError, match="was imported"):
            local.rank_drugs("gout", methods=["pykeen_my_run"])
    (tmp_path / "test.tsv").write_text("naproxen\tgout\n")
    assert "between 1 of the hidden pairs" in run(*train, tmp_path / "c", "--hold-out", tmp_path / "test.tsv").err
