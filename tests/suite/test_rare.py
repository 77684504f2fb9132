"""The manual's commands for GNBR, on its real rows with an invented literature added."""

import csv
import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from consilience.answers import Side
from consilience.readers.pairs import read_pairs
from consilience_workbench.local import LocalBundle
from tests.rare_support import COMMON, disease, orpha, write_literature, write_table
from tests.support import blocks, run_script

pytestmark = pytest.mark.long


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="module")
def done(data, command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rare")
    shutil.copytree(data / "gnbr/excerpt", folder / "gnbr", copy_function=shutil.copyfile)
    write_literature(folder)
    out = run_script("".join(blocks("rare-diseases.md", "sh")), folder, command)
    results = folder / "results"
    return SimpleNamespace(
        folder=folder, results=results, out=out, figures=json.loads((results / "figures.json").read_text())
    )


def test_the_candidates_are_novel_and_of_the_right_family(done):
    table = rows(done.results / "candidates.tsv")
    assert len(table) == 30
    assert [float(row["score"]) for row in table] == sorted((float(row["score"]) for row in table), reverse=True)
    assert {row["disease_id"] for row in table} == {disease(family, COMMON)[0] for family in (0, 2, 3, 4)}
    right = [row for row in table if row["drug_name"][5] == row["disease_name"][8]]
    assert len(right) > 22  # By chance, 6.
    for row in right:
        family = row["disease_name"][8]
        assert [gene[:2] for gene in row["mediators"].split(", ")] == [f"G{family}"] * 3
        assert (row["proximal"] == "not available") == row["drug_name"].endswith(".0")
    assert sum(row["proximal"] == "true" for row in table) > 15


def test_every_disorder_and_row_is_accounted_for(done):
    statuses = {int(row["orpha_code"]): row["status"] for row in rows(done.results / "disorders.tsv")}
    assert [statuses[orpha(0, COMMON + n)] for n in range(3)] == ["priority", "prevalence too low", "not in the graph"]
    assert statuses[orpha(1, COMMON)] == "has an approved indication"
    assert rows(done.results / "disorders.tsv")[0]["name"] == "'=Rare <b>0.5"
    assert [(row["first"], row["unmatched"]) for row in rows(done.results / "unmatched.tsv")] == [
        ("999, a drug that the graph lacks", "drug")
    ]
    assert done.figures["graphs"]["bundle"]["diseases"] - done.figures["graphs"]["paper's cut"]["diseases"] == 6


def test_the_evaluation(done):
    evaluation = done.figures["evaluation"]
    assert evaluation["positives"] == evaluation["negatives"] == round(evaluation["gold"] / 5)
    assert len(evaluation["models"]) == 4
    assert evaluation["models"]["full model"]["auroc"]["value"] > 0.85
    best = min(evaluation["learning_rates"], key=lambda own: own["validation_error"])
    with LocalBundle(done.results / "bundle") as local:
        assert local.bundle.manifest.methods["ukge"].settings["learning_rate"] == best["rate"]
        assert len(read_pairs(done.results / "indications.tsv", local.bundle.catalog)) > evaluation["gold"]


def test_the_served_bundle_gives_the_tables_scores_and_answers_for_any_rare_disease(done, serving):
    first = done.figures["candidates"][0]
    with serving(done.results / "bundle", "--port", 0) as suite, LocalBundle(done.results / "bundle") as local:
        [(drug, ill)] = local.bundle.catalog.pairs([(first["drug"]["id"], first["disease"]["id"])])
        assert local.rankers(["ukge"])["ukge"].score(Side.DRUG, np.array([drug]))[0, ill] == pytest.approx(
            first["score"]
        )
        for name in (f"orpha:{orpha(2, COMMON + 1)}", "syndrome 2.6"):
            [best] = suite.client.rank_drugs(name, top=1).candidates
            assert best.node.name.startswith("drug 2.")
        explanation = suite.client.explain(first["drug"]["id"], first["disease"]["id"], methods=["ukge"])
        assert explanation == local.explain(first["drug"]["id"], first["disease"]["id"], methods=["ukge"])
        assert explanation.paths[0].support == first["paths"][0]["support"]
        assert all(edge.references for edge in explanation.paths[0].edges)
        assert any(path.motif for path in explanation.paths)


def test_the_report_in_a_browser_with_assessments(done, run, browse, tmp_path):
    table = rows(done.results / "candidates.tsv")
    sheet = [("drug_id", "disease_id", "Assessment"), (table[0]["drug_id"], table[0]["disease_id"], "Published Tx")]
    assert run("rare-report", done.results, "--assessments", write_table(tmp_path / "a.csv", sheet, ";")).status == 0
    page = browse(done.results / "report.html")
    assert page.locator("#candidates tr").count() == 31
    assert "published treatment" in page.locator("#candidates tr").nth(1).inner_text()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
    assert page.locator("a[href^='https://pubmed.ncbi.nlm.nih.gov/']").count() > 30


def test_results_are_never_overwritten_and_a_failure_leaves_nothing(done, run, data, tmp_path):
    inputs = ("--orphanet", done.folder / "orphanet", "--indications", done.folder / "MEDI_01212013_UMLS.csv.gz")
    assert "already exists" in run("rare", done.folder / "gnbr", *inputs, "--out", done.results).err
    assert "--xrefs can map" in run("rare", data / "gnbr/excerpt", *inputs, "--out", tmp_path / "new").err
    assert not list(tmp_path.iterdir())


def test_the_real_rows_alone_train_and_explain(data, run, tmp_path):
    drugs, ills = (
        ("D005472", "C554292", "D013755", "D000082", "C097949"),
        ("D002971", *["D054198"] * 2, "D017114", "D016301"),
    )
    known = write_table(tmp_path / "known.tsv", zip(drugs, ills, strict=True))
    trained = run("train", data / "gnbr/excerpt", "--indications", known, "--methods", "ukge", "--out", tmp_path / "b")
    assert "Trained on 5 indications" in trained.err
    assert "5-fluorouracil" in run("rank", "--bundle", tmp_path / "b", "--disease", "bone loss").out
