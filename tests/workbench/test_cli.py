import csv
import io
import json

import pyarrow.csv
import pyarrow.parquet
import pytest
from prometheus_client import REGISTRY

from consilience.answers import Policy, Side
from consilience.bundle.reader import Bundle
from consilience_workbench.graphs import STARTER
from tests.support import write_graph


def tsv(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def test_inspect_counts_what_the_files_hold(run):
    facts = json.loads(run("inspect", STARTER, "--format", "json").out)
    lines = [len((STARTER / name).read_text().splitlines()) - 1 for name in ("nodes.tsv", "edges.tsv")]
    assert [facts["nodes"], facts["edges"], facts["targets"]] == [*lines, ["CtD"]]
    assert "Compound treats Disease" in run("inspect", "starter").out
    assert {"section": "relation", "name": "CtD", "value": "243"} in tsv(
        run("inspect", "starter", "--format", "tsv").out
    )


def test_rank_says_the_same_in_every_format(run, bundle, local):
    expected = local.rank_drugs("gout", top=4).candidates
    arguments = ["rank", "--bundle", bundle, "--disease", "GOUT", "--top", 4]
    as_json, as_tsv = json.loads(run(*arguments, "--format", "json").out), tsv(run(*arguments, "--format", "tsv").out)
    assert [(c["node"]["id"], c["score"]) for c in as_json["candidates"]] == [(c.node.id, c.score) for c in expected]
    assert [(row["drug_id"], float(row["score"])) for row in as_tsv] == [(c.node.id, c.score) for c in expected]
    table = run(*arguments).out
    assert all(path.sentence in table for candidate in expected for path in candidate.paths)


def test_explain_lists_pairs_with_typed_nodes(run, bundle, tmp_path):
    (tmp_path / "pairs.csv").write_text("drug;disease\naspirin;gout\nnaproxen;osteoarthritis\n")
    pairs = json.loads(run("explain", "--pairs", tmp_path / "pairs.csv", "--bundle", bundle, "--format", "json").out)
    assert [pair["drug"]["name"] for pair in pairs] == ["aspirin", "naproxen"]
    assert pairs[0]["paths"][0]["nodes"][-1] == {"id": "Disease::gout", "name": "gout", "kind": "Disease"}
    assert {path["kind"] for pair in pairs for path in pair["paths"]} == {"mechanism", "similarity"}
    rows = tsv(run("explain", "aspirin", "gout", "--bundle", bundle, "--format", "tsv").out)
    assert [row["metapath"] for row in rows] == [path["metapath"] for path in pairs[0]["paths"]]


def test_dwpc_of_a_worked_example(run, tmp_path):
    edges = [("Drug::a", "binds", "Gene::g"), ("Drug::b", "binds", "Gene::g"), ("Drug::b", "treats", "Disease::x")]
    graph = write_graph(
        tmp_path / "graph", [*edges, ("Disease::x", "involves", "Gene::g"), ("Disease::x", "involves", "Gene::h")]
    )
    (tmp_path / "pairs.tsv").write_text("a\tx\nb\tx\n")
    rows = tsv(run("dwpc", graph, "--pairs", tmp_path / "pairs.tsv", "--metapath", "DRbGbDRtD", "--damping", 1).out)
    assert [(row["drug_id"], row["path_count"], float(row["dwpc"])) for row in rows] == [
        ("Drug::a", "1", 0.25),
        ("Drug::b", "0", 0),
    ]


READERS = {
    "tsv": lambda path: pyarrow.csv.read_csv(path, parse_options=pyarrow.csv.ParseOptions(delimiter="\t")).to_pylist(),
    "csv": lambda path: pyarrow.csv.read_csv(path).to_pylist(),
    "jsonl": lambda path: list(map(json.loads, path.read_text().splitlines())),
    "parquet": lambda path: pyarrow.parquet.read_table(path).to_pylist(),
}


@pytest.mark.parametrize("policy", Policy)
@pytest.mark.parametrize(("suffix", "side"), list(zip(READERS, [*Side, *Side], strict=True)))
def test_export_agrees_with_rank(run, bundle, local, tmp_path, suffix, side, policy):
    out = tmp_path / f"all.{suffix}"
    assert run("export", "--bundle", bundle, "--out", out, "--by", side, "--top", 7, "--policy", policy).status == 0
    rows, axis = READERS[suffix](out), local.bundle.catalog.axis(side)
    for query in (axis[at].id for at in range(0, len(axis), 5)):
        _, *candidates = local.stream(side, query, top=7, paths=0, policy=policy)
        own = [row for row in rows if row[f"{side}_id"] == query]
        assert [(row[f"{side.other}_name"], row["rank"], row["rank_cbr"]) for row in own] == [
            (c.node.name, c.rank, c.method_ranks.get("cbr")) for c in candidates
        ]
        assert [row["score"] for row in own] == pytest.approx([c.score for c in candidates], abs=1e-4)


def test_export_of_one_method_holds_every_pair_but_the_known(run, bundle, local, tmp_path):
    run("export", "--bundle", bundle, "--out", tmp_path / "own.parquet", "--method", "transe", "--top", "all")
    rows, catalog = READERS["parquet"](tmp_path / "own.parquet"), local.bundle.catalog
    assert len(rows) == len(catalog.drugs) * len(catalog.diseases) - len(catalog.indications)
    scores = [row["score"] for row in rows if row["drug_name"] == "aspirin"]
    assert scores == sorted(scores, reverse=True)


def test_names_stay_text(run, tmp_path):
    graph = tmp_path / "graph"
    graph.mkdir()
    (graph / "edges.tsv").write_bytes((STARTER / "edges.tsv").read_bytes())
    (graph / "nodes.tsv").write_text((STARTER / "nodes.tsv").read_text().replace("\tgout\t", '\t=SUM("[b]\x1b[31m")\t'))
    run("train", graph, "--out", tmp_path / "bundle", "--methods", "probcbr")
    run("export", "--bundle", tmp_path / "bundle", "--out", tmp_path / "all.tsv")
    ask = ["rank", "--bundle", tmp_path / "bundle", "--disease", "Disease::gout"]
    for text in (run(*ask, "--format", "tsv").out, (tmp_path / "all.tsv").read_text()):
        assert {row["disease_name"] for row in tsv(text) if row["disease_id"] == "Disease::gout"} == {
            '\'=SUM("[b] [31m")'
        }
    assert '=SUM("[b] [31m")' in run(*ask).out


def test_train_records_its_settings_and_hides_its_pairs(run, tmp_path):
    (tmp_path / "test.tsv").write_text("naproxen\tgout\n")
    (tmp_path / "dev.tsv").write_text("aspirin\tosteoarthritis\n")
    hidden = ["--hold-out", tmp_path / "test.tsv", "--dev", tmp_path / "dev.tsv"]
    done = run(
        "train", "starter", "--out", tmp_path / "b", "--methods", "cbr", "--set", "cbr.programs=7", "--seed", 4, *hidden
    )
    bundle = Bundle(tmp_path / "b")
    assert (done.status, done.out, len(bundle.catalog.indications)) == (0, "", 241)
    assert (bundle.manifest.seed, bundle.manifest.methods["cbr"].settings["programs"]) == (4, 7)
    assert bundle.manifest.held_out == [("Compound::naproxen", "Disease::gout")]


def test_train_starts_ray_only_for_a_large_graph_and_the_bundle_is_the_same(run, tmp_path, monkeypatch):
    def trained(name):
        before = REGISTRY.get_sample_value("consilience_ray_tasks_total") or 0
        run("train", "starter", "--methods", "probcbr,rephetio", "--preset", "quick", "--out", tmp_path / name)
        return Bundle(tmp_path / name).digest, REGISTRY.get_sample_value("consilience_ray_tasks_total") > before

    digest, on_ray = trained("small")
    assert not on_ray
    monkeypatch.setattr("consilience_workbench.cli.jobs.EDGES_WORTH_RAY", 100)
    assert trained("large") == (digest, True)


def test_a_method_that_cannot_apply_abstains_and_the_rest_train(run, tmp_path):
    graph = write_graph(tmp_path / "graph", [(f"Drug::{n}", "treats", f"Disease::{n}") for n in range(8)])
    done = run("train", graph, "--out", tmp_path / "b", "--methods", "transe,cbr", "--preset", "quick")
    assert "cbr abstains: no path" in done.err
    assert "Abstained: cbr (no path" in run("rank", "--bundle", tmp_path / "b", "--drug", "0").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rank --bundle B --drug asprin", "Did you mean aspirin"),
        ("rank --bundle B", "either --drug or --disease"),
        ("rank --drug aspirin", "either --bundle or --server"),
        ("rank --bundle B --drug aspirin --top 0", "top must be between"),
        ("rank --bundle B --drug aspirin --top many", "--top"),
        ("rank --bundle nowhere --drug aspirin", "nowhere does not exist"),
        ("explain aspirin --bundle B", "DRUG and a DISEASE"),
        ("explain aspirin gout --bundle B --methods transe", "only path methods"),
        ("export --bundle B --out x.xlsx", "must end in"),
        ("export --bundle B --out x.tsv --method cbr --policy union", "cannot be combined"),
        ("export --bundle B --out x.tsv --top few", "--top must"),
        ("inspect nowhere", "nowhere does not exist"),
        ("inspect starter --target cures", "choose with --target from"),
        ("train starter --out B", "already holds a bundle"),
        ("train starter --out x --methods magic", "'magic' is not one of"),
        ("train starter --out x --set cbr.programs=0", "cbr.programs: Input should be greater"),
        ("train starter --out x --set cbr.colour=red", "no setting 'colour'"),
        ("train starter --out x --set rotate.dimensions=3", "must be even"),
        ("serve B --host 0.0.0.0", "--allow-unauthenticated"),
        ("serve B --port 70000", "port"),
        ("fetch atlantis", "choose from: hetionet"),
        ("train starter --out x --pykeen Magic", "neither a folder nor one of PyKEEN's models"),
        ("train starter --out x --tuned nowhere", "nowhere/settings.json: No such file"),
        ("rank --bundle B --drug aspirin --policy union --weights cbr", "--weights must look like"),
        ("evaluate", "either a GRAPH or --bundle"),
        ("evaluate --bundle B --folds 3", "--folds applies only with a GRAPH"),
        ("evaluate --bundle B --on dev", "trained without --dev"),
        ("evaluate --bundle B --report x.pdf", "must name a .html file"),
        ("evaluate starter --split disease --folds 99", "only 47 diseases"),
        ("rank --bundle B --drug gout", "not a drug. Give it as the disease."),
        ("rank --server http://127.0.0.1:1 --drug aspirin", "HOST:PORT"),
        ("train starter --out /dev/null/x", "cannot be written"),
        ("evaluate starter --report /dev/null/x.html", "cannot be written"),
        ("train starter --out x --methods cbr --set rotate.length=2", "not among the methods to train"),
        ("serve B --port 65534", "port is too high"),
        ("dance", "No such command"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing_behind(run, bundle, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    done = run(*(bundle if word == "B" else word for word in arguments.split()))
    [line] = done.err.splitlines()
    assert (done.status > 0, done.out, list(tmp_path.iterdir())) == (True, "", [])
    assert line.startswith("error: ")
    assert cause in line
