import json
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet
import pytest

from consilience.answers import Side
from consilience.progress import silent
from consilience_workbench.evaluation.calibration import Calibration
from consilience_workbench.evaluation.report import write_report
from consilience_workbench.evaluation.runs import evaluate_bundle
from consilience_workbench.local import LocalBundle
from tests.support import write_graph


@pytest.fixture(scope="module")
def figures(local):
    return evaluate_bundle(local, (), False, (), 100, 0, silent)


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize(
    ("system", "arguments"),
    [
        ("learned", []),
        ("intersection", ["--policy", "intersection"]),
        ("cbr", ["--method", "cbr"]),
        ("learned, mechanism only", ["--mechanism-only"]),
    ],
)
def test_the_figures_are_those_of_the_exported_lists(run, bundle, local, figures, tmp_path, side, system, arguments):
    run("export", "--bundle", bundle, "--out", tmp_path / "all.parquet", "--by", side, *arguments)
    scores = {
        (row["drug_id"], row["disease_id"]): row["score"]
        for row in pyarrow.parquet.read_table(tmp_path / "all.parquet").to_pylist()
    }
    hidden, end, reciprocal = local.bundle.manifest.held_out, int(side is Side.DISEASE), []
    for pair in (pair for pair in hidden if pair in scores):
        rivals = [score for other, score in scores.items() if other[end] == pair[end] and other not in hidden]
        reciprocal.append(1 / (1 + sum((score > scores[pair]) + (score == scores[pair]) / 2 for score in rivals)))
    found = figures[f"{side}_to_{side.other}"]["systems"][system]
    assert found["mrr"]["value"] == pytest.approx(sum(reciprocal) / len(hidden))
    assert found["coverage"]["value"] == pytest.approx(len(reciprocal) / len(hidden))
    assert found["mrr"]["low"] < found["mrr"]["value"] < found["mrr"]["high"]


def test_dev_and_held_out_answers_do_not_count_against_each_other(bundle, figures):
    with LocalBundle(bundle) as local:
        hidden = local.bundle.manifest.held_out
        local.bundle.manifest = local.bundle.manifest.model_copy(update={"held_out": hidden[::2], "dev": hidden[1::2]})
        halves = [evaluate_bundle(local, ["boosted"], on_dev, (), 100, 0, silent) for on_dev in (False, True)]
    *parts, whole = (own["disease_to_drug"] for own in (*halves, figures))
    summed = sum(own["answers"] * own["systems"]["boosted"]["mrr"]["value"] for own in parts)
    assert summed == pytest.approx(whole["answers"] * whole["systems"]["boosted"]["mrr"]["value"])


def test_learned_beats_the_baselines_which_fill_every_list_alike(figures):
    systems = figures["drug_to_disease"]["systems"]
    for baseline in ("popularity", "degree"):
        assert systems[baseline]["learned_gain"]["low"] > 0
        assert systems[baseline]["top10_share_of_commonest10"] > 0.8 > systems["learned"]["top10_share_of_commonest10"]
    assert figures["calibration"]["brier_skill"] > 0


def test_the_subsets_end_in_the_single_methods_and_in_the_whole_ensemble(figures):
    systems = figures["drug_to_disease"]["systems"]
    for policy in ("union", "intersection"):
        subsets = figures["ensembles"][policy]["subsets"]
        assert len(subsets) == 127
        assert subsets[0]["mrr"] == pytest.approx(systems["transe"]["mrr"]["value"])
        assert subsets[-1]["mrr"] == pytest.approx(systems[f"{policy}, paper's methods"]["mrr"]["value"])
        assert all(
            own["indications"]["median"] < own["others"]["median"] for own in figures["ensembles"][policy]["sizes"]
        )


def test_outside_pairs_are_counted_and_measured(run, bundle, local, tmp_path):
    ranked = [own.node.name for own in local.rank_diseases("aspirin", top=99, paths=0).candidates]
    known = next(
        own.node.name for own in local.rank_diseases("aspirin", top=99, include_known=True).candidates if own.known
    )
    rows = [(ranked[0], "Approved"), (ranked[0], "Withdrawn"), (ranked[1], "Terminated"), (ranked[20], "approved")]
    rows += [(ranked[30], "Suspended"), (known, "Approved"), ("unheard-of", "Approved")]
    path = tmp_path / "trials.csv"
    path.write_text(
        "drug_name,ind_name,status\n" + "".join(f'aspirin,"{disease}",{status}\n' for disease, status in rows)
    )
    found = json.loads(run("evaluate", "--bundle", bundle, "--labelled", path, "--format", "json").out)["outside"]
    learned = found.pop("systems")["learned"]
    assert found == {
        "positives": 2,
        "negatives": 2,
        "training_indications": 1,
        "with_both_labels": 1,
        "unmatched_rows": 1,
    }
    assert (learned["auroc"]["value"], learned["positives_in_top10"], learned["negatives_in_top10"]) == (0.75, 1, 1)
    path.write_text("drug,disease,label\naspirin,gout,maybe\n")
    assert "line 2: the label 'maybe'" in run("evaluate", "--bundle", bundle, "--labelled", path).err


@pytest.mark.parametrize("split", ["pair", "drug", "disease"])
def test_cross_validation_scores_every_indication_but_those_held_out(run, tmp_path, split):
    (tmp_path / "test.tsv").write_text("naproxen\tgout\n")
    repeats = 2 if split == "pair" else 1
    arguments = [
        *f"--split {split} --folds 2 --repeats {repeats} --methods probcbr --hold-out".split(),
        tmp_path / "test.tsv",
    ]
    done = run("evaluate", "starter", *arguments, "--format", "json", "--report", tmp_path / "report.html")
    found = json.loads(done.out)["disease_to_drug"]
    assert found["answers"] == repeats * 242
    assert found["systems"]["learned"]["mrr"]["value"] > found["systems"]["popularity"]["mrr"]["value"]
    assert f"Cross-validation by {split}" in (tmp_path / "report.html").read_text()


def test_a_method_that_cannot_be_fitted_scores_nothing_and_harms_no_fusion(run, tmp_path):
    graph = write_graph(tmp_path, [(f"Drug::{n}", "treats", f"Disease::{n % 4}") for n in range(12)])
    done = run(
        "evaluate", graph, "--folds", 2, "--methods", "transe,mechanism", "--preset", "quick", "--format", "json"
    )
    systems = json.loads(done.out)["drug_to_disease"]["systems"]
    assert [systems["mechanism"][name]["value"] for name in ("mrr", "coverage", "auroc")] == [0, 0, 0.5]
    assert systems["union"]["mrr"] == systems["union, paper's methods"]["mrr"] == systems["transe"]["mrr"]


def test_calibration_holds_for_any_number_of_hidden_answers_and_catches_a_wrong_reliability(local):
    """In a made-up world, the stack saw `odds` hidden indications for each other candidate."""
    rng, known = np.random.default_rng(0), len(local.bundle.catalog.indications)
    odds = rng.choice([0.0005, 0.02, 0.3], 200_000)
    for hidden, error, agrees in ((known // 10, 1, True), (known // 2, 1, True), (known // 2, 1.3, False)):
        true = rng.random(len(odds)) < error * odds * hidden / (0.2 * known)
        fusion = SimpleNamespace(
            held_out_fraction=0.2, fuse=lambda *_: SimpleNamespace(reliability=lambda: odds / (1 + odds))
        )
        trial = SimpleNamespace(
            fusions=["learned"],
            local=SimpleNamespace(fusion=fusion, bundle=local.bundle),
            answers=range(hidden),
            bulk=SimpleNamespace(catalog=local.bundle.catalog, blocks=lambda *_: [(None, None)]),
            labels=lambda *_, true=true: (true, ~true),
        )
        (calibration := Calibration(1)).add(trial)
        assert all(own["within"] for own in calibration.figures()["bins"]) == agrees


def test_the_terminal_shows_intervals_and_baselines(run, bundle, figures):
    mrr = figures["drug_to_disease"]["systems"]["popularity"]["mrr"]
    assert "{value:.3f} [{low:.3f}, {high:.3f}]".format(**mrr) in run("evaluate", "--bundle", bundle).out
    assert (
        "drug_to_disease\tpopularity\tmrr\t{value}\t{low}\t{high}\n".format(**mrr)
        in run("evaluate", "--bundle", bundle, "--format", "tsv").out
    )


def test_the_report_shows_in_a_browser_and_loads_nothing(figures, tmp_path, browse):
    figures = json.loads(json.dumps(figures).replace('"popularity"', '"</script><b id=injected>"'))
    write_report(tmp_path / "report.html", figures)
    page = browse(tmp_path / "report.html")
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == np.count_nonzero(widths) == 4
    assert json.loads(page.text_content("#figures")) == figures
    assert not page.locator("#injected").count()
    assert f"{figures['drug_to_disease']['systems']['learned']['mrr']['value']:.3f}" in page.inner_text("tr.main")


def test_hidden_pairs_that_are_labelled_false_are_no_answers(run, tmp_path):
    labelled = tmp_path / "pairs.csv"
    labelled.write_text("drug,disease,label\nmetoprolol,hypertension,1\nsotalol,asthma,0\nsotalol,gout,0\n")
    trained = run("train", "starter", "--methods", "cbr", "--hold-out", labelled, "--out", tmp_path / "b")
    assert "are no indications" not in trained.err
    figures = json.loads(run("evaluate", "--bundle", tmp_path / "b", "--labelled", labelled, "--format", "json").out)
    assert (figures["drug_to_disease"]["answers"], figures["outside"]["negatives"]) == (1, 2)
    assert "Flag:" not in run("explain", "sotalol", "asthma", "--bundle", tmp_path / "b").out
