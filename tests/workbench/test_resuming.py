"""A training that is killed, or that runs out of room, loses neither the old bundle nor its finished methods."""

import json
import resource
import shutil
import subprocess
import sys

import pytest

from consilience.bundle.checkpoints import checkpoints
from consilience.bundle.reader import Bundle
from consilience_workbench import training
from consilience_workbench.graphs import STARTER
from consilience_workbench.local import LocalBundle
from tests.formats import mind
from tests.support import write_graph

QUICK = ["--preset", "quick", "--device", "cpu"]
LIGHT = [*QUICK, "--methods", "cbr,probcbr"]


@pytest.fixture
def old(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "bundle")


def whole(folder):
    with LocalBundle(folder) as local:
        assert local.rank_diseases("aspirin", strict=True).candidates
        return local.bundle.digest


def test_a_killed_training_is_resumed_and_gives_the_same_bundle(run, old, bundle, tmp_path):
    words = ["train", "starter", *QUICK, "--methods", "transe,probcbr,rephetio,boosted", "--force", "--out"]
    script = "import os, sys; from consilience_workbench import cli, training\n"
    script += "training.fit_stack = lambda *_: os.kill(os.getpid(), 9); cli.run(sys.argv[1:])"
    assert subprocess.run([sys.executable, "-c", script, *words, old], capture_output=True).returncode == -9
    assert whole(old) == Bundle(bundle).digest
    [damaged] = (tmp_path / ".bundle.partial").glob("probcbr-*/0.npy")
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")

    assert "Reused from an unfinished run: transe, rephetio, boosted\n" in run(*words, old).err
    assert list(tmp_path.iterdir()) == [old]
    run(*words, tmp_path / "unbroken")
    assert whole(old) == whole(tmp_path / "unbroken")


@pytest.mark.parametrize(
    ("change", "reused"),
    [(["--set", "cbr.neighbours=3"], "probcbr"), (["--seed", 1], None), (["--hold-out", "pairs.tsv"], None)],
)
def test_only_what_would_come_out_the_same_is_reused(run, tmp_path, monkeypatch, change, reused):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.tsv").write_text("sotalol\tatrial fibrillation\n")
    with monkeypatch.context() as patch:
        patch.setattr(training, "fit_stack", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            run("train", "starter", *LIGHT, "--out", "b")
    done = run("train", "starter", *LIGHT, "--out", "b", *change)
    assert done.status == 0
    assert f"run: {reused}\n" in done.err if reused else "Reused" not in done.err


def test_with_no_room_the_old_bundle_stays(run, old, bundle):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        done = run("train", "starter", *LIGHT, "--out", old, "--force")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert done.status == 1 and f"{old} is unchanged" in done.err
    assert whole(old) == Bundle(bundle).digest


def test_two_trainings_cannot_write_one_bundle(run, tmp_path):
    with checkpoints(tmp_path / "b"):
        assert "another training is writing" in run("train", "starter", *LIGHT, "--out", tmp_path / "b").err


def test_too_few_indications_are_refused(run, tmp_path):
    graph = write_graph(tmp_path / "few", [(f"Drug::{n}", "treats", f"Disease::{n}") for n in range(4)])
    assert "too few indications to learn from: 4" in run("train", graph, *LIGHT, "--out", tmp_path / "b").err
    assert list(tmp_path.iterdir()) == [graph]


def test_a_supplied_split_is_held_out(run, tmp_path):
    nodes, edges = (
        [tuple(own.split("\t")[:3]) for own in (STARTER / name).read_text().splitlines()[1:]]
        for name in ("nodes.tsv", "edges.tsv")
    )
    edges = [(a, "CtD" if name == "treats" else name, b) for a, name, b in edges]
    graph = mind(tmp_path / "graph", nodes, edges)
    assert run("train", graph, *LIGHT, "--hold-out", "supplied", "--out", tmp_path / "b").status == 0
    bundle = Bundle(tmp_path / "b")
    for pairs, name in ((bundle.manifest.held_out, "test"), (bundle.manifest.dev, "valid")):
        assert set(pairs) == {tuple(own.split("\t")[::2]) for own in (graph / f"{name}.txt").read_text().splitlines()}
    assert len(bundle.catalog.indications) == 243 - 20
    folds = run("evaluate", graph, *LIGHT, "--hold-out", "supplied", "--folds", 2, "--format", "json")
    assert json.loads(folds.out)["drug_to_disease"]["answers"] == 243 - 12
    assert (
        "needs a folder with train and test"
        in run("train", "starter", "--hold-out", "supplied", "--out", tmp_path / "c").err
    )
