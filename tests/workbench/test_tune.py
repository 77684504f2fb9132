import json

import pytest

from consilience.bundle.reader import Bundle
from consilience_rephetio.workers import TASKS


@pytest.mark.long
def test_a_study_runs_on_ray_resumes_and_feeds_train(run, starter, tmp_path):
    dev = starter.catalog.ids(starter.catalog.indications[::5])
    (tmp_path / "dev.tsv").write_text("".join(f"{drug}\t{disease}\n" for drug, disease in dev))
    common = ["starter", "--dev", tmp_path / "dev.tsv", "--methods", "cbr,transe", "--preset", "quick"]
    tune = ["tune", *common, "--out", tmp_path / "study", "--format", "json"]
    before = TASKS._value.get()
    first = json.loads(run(*tune, "--trials", 3).out)
    second = json.loads(run(*tune, "--trials", 6).out)
    assert TASKS._value.get() - before == 12
    for early, late in zip(first, second, strict=True):
        assert (early["trials"], late["trials"]) == (3, 6)
        assert early["start_mrr"] == late["start_mrr"] <= early["best_mrr"] <= late["best_mrr"]
    assert "other data or settings" in run(*tune, "--seed", 1).err

    leaking = ["starter", "--tuned", tmp_path / "study"]
    assert (
        "were chosen by 49" in run("train", *leaking, "--hold-out", tmp_path / "dev.tsv", "--out", tmp_path / "x").err
    )
    assert "hide them with --hold-out" in run("evaluate", *leaking).err

    run("train", *common[:-2], "--tuned", tmp_path / "study", "--out", tmp_path / "bundle")
    figures = json.loads(run("evaluate", "--bundle", tmp_path / "bundle", "--on", "dev", "--format", "json").out)
    for own in second:
        assert own["settings"].items() <= Bundle(tmp_path / "bundle").manifest.methods[own["method"]].settings.items()
        assert figures["drug_to_disease"]["systems"][own["method"]]["mrr"]["value"] == pytest.approx(own["best_mrr"])
