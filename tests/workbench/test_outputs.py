"""Dossiers, TRAPI and worksheets."""

import csv
import json
import re

import pytest
from reasoner_pydantic import Response

from consilience_workbench.cells import from_sheet
from tests.rare_support import write_table
from tests.support import write_graph

NAMES = [
    '<script>alert("x")</script>',
    "=1+1",
    '+"quoted", too',
    "-\x1b[31mred",
    "@SUM(A1)\ttab",
    "</svg><b id=x>[bold]",
]


def sheet_rows(text, delimiter="\t"):
    return list(csv.DictReader(text.splitlines(), delimiter=delimiter))


def test_the_dossier_shows_what_the_answer_holds(run, bundle, local, browse, tmp_path):
    done = run(
        "rank", "--bundle", bundle, "--drug", "sotalol", "--top", 6, "--paths", 8, "--report", tmp_path / "d.html"
    )
    assert done.status == 0
    page, ranking = browse(tmp_path / "d.html"), local.rank_diseases("sotalol", top=6, paths=8)
    headings, colours = page.locator(".ranks th").all_inner_texts(), {}
    for number, candidate in enumerate(ranking.candidates, start=1):
        cells = dict(zip(headings, page.locator(".ranks tr").nth(number).locator("td").all_inner_texts(), strict=True))
        assert {method: float(cells[method]) for method in candidate.method_ranks} == candidate.method_ranks
        assert all(flag.label in cells["disease"] for flag in candidate.flags)
        section = page.locator(f"#pair-1-{number}")
        assert all(path.sentence in section.inner_text() for path in candidate.paths)
        nodes = {f"{node.name}: {node.kind} {node.id}": node.kind for path in candidate.paths for node in path.nodes}
        drawn = section.locator("g.node").evaluate_all(
            "all => all.map(g => [g.querySelector('title').textContent, g.querySelector('rect').getAttribute('fill'),"
            " g.querySelector('rect').getBoundingClientRect()])"
        )
        assert sorted(title for title, _, _ in drawn) == sorted(nodes)
        for place, (title, colour, box) in enumerate(drawn):
            assert colours.setdefault(nodes[title], colour) == colour
            for _, _, other in drawn[:place]:
                assert abs(box["x"] - other["x"]) >= box["width"] or abs(box["y"] - other["y"]) >= box["height"]
    assert len(set(colours.values())) == len(colours) > 2
    assert "no flag may still do harm" in page.inner_text("body")


def test_an_explanations_dossier_has_the_pairs_ranks_and_says_when_there_is_no_path(
    run, bundle, local, browse, tmp_path
):
    third, known = (
        local.rank_diseases("sotalol").candidates[2],
        local.bundle.catalog.ids(local.bundle.catalog.indications)[0],
    )
    pairs = write_table(tmp_path / "pairs.tsv", [("sotalol", third.node.id), known, ("sotalol", "psoriasis")])
    done = run("explain", "--pairs", pairs, "--bundle", bundle, "--max-length", 2, "--report", tmp_path / "d.html")
    assert "No method has a path for this pair" in done.out
    page = browse(tmp_path / "d.html")
    rows = page.locator(".ranks tr").all_inner_texts()
    assert rows[1].startswith("3\t") and "known indication" in rows[2] and not rows[2].startswith("-")
    assert "No method has a path for this pair" in page.inner_text("#pair-1-3")


@pytest.mark.parametrize(
    "question",
    [
        ("rank", "--drug", "sotalol", "--drug", "aspirin"),
        ("rank", "--disease", "gout"),
        ("explain", "sotalol", "asthma"),
    ],
)
def test_trapi_is_valid_and_every_reference_leads_somewhere(run, bundle, tmp_path, question):
    answers = json.loads(run(*question, "--bundle", bundle, "--trapi", tmp_path / "t.json", "--format", "json").out)
    answers = answers if isinstance(answers, list) else [answers]
    expected = [own for answer in answers for own in answer.get("candidates", [answer])]
    content = json.loads((tmp_path / "t.json").read_text())
    assert len(Response.model_validate(content).message.results) == len(expected)
    message = content["message"]
    nodes, edges = message["knowledge_graph"]["nodes"], message["knowledge_graph"]["edges"]
    for result, answer in zip(message["results"], expected, strict=True):
        edge = edges[result["analyses"][0]["edge_bindings"]["asked"][0]["id"]]
        assert [result["node_bindings"][end][0]["id"] for end in ("drug", "disease")] == [
            edge["subject"],
            edge["object"],
        ]
        assert result["analyses"][0].get("score") == answer.get("score")
        supports = next(
            own["value"] for own in edge["attributes"] if own["attribute_type_id"] == "biolink:support_graphs"
        )
        for key, path in zip(supports, answer["paths"], strict=True):
            names = [node["name"] for node in path["nodes"]]
            stated = [
                (b, a) if own["reversed"] else (a, b)
                for a, own, b in zip(names, path["edges"], names[1:], strict=False)
            ]
            listed = [edges[own] for own in message["auxiliary_graphs"][key]["edges"]]
            assert [(nodes[own["subject"]]["name"], nodes[own["object"]]["name"]) for own in listed] == stated


def test_a_worksheet_is_seeded_never_overwritten_and_tallied_by_method(run, bundle, local, tmp_path):
    for name, seed in (("a.tsv", 1), ("b.tsv", 1), ("c.tsv", 2)):
        assert run("worksheet", "--bundle", bundle, "--sample", 8, "--seed", seed, "--out", tmp_path / name).status == 0
    a, b, c = ((tmp_path / f"{name}.tsv").read_text() for name in "abc")
    assert a == b != c
    assert "already exists" in run("worksheet", "--bundle", bundle, "--out", tmp_path / "a.tsv").err
    assert "no assessment yet" in run("tally", tmp_path / "a.tsv").err

    rows = sheet_rows(a)
    for row in rows:
        best = local.rank_diseases(row["drug_id"], top=1, paths=0).candidates[0].node.id == row["disease_id"]
        assert best == ("learned" in row["proposed_by"].split())
        row["assessment"] = " Positive" if best else "NEUTRAL" if "rotate" in row["proposed_by"] else ""
    rows[0]["notes"] = '"one line\nand another"'
    saved = write_table(tmp_path / "saved.csv", [["My labels"], rows[0].keys(), *(row.values() for row in rows)], ";")
    counted = {row["system"]: row for row in json.loads(run("tally", saved, "--format", "json").out)}
    assert (counted["learned"]["positive"], counted["learned"]["assessed"], counted["rotate"]["assessed"]) == (8, 8, 8)
    assert counted["rotate"]["neutral"] == sum(row["assessment"] == "NEUTRAL" for row in rows) > 0
    assert counted["all pairs"]["not assessed"] == sum(not row["assessment"] for row in rows)
    assert "100% (8)" in run("tally", saved).out
    saved.write_text(saved.read_text().replace("NEUTRAL", "maybe"))
    assert re.search(r"line \d+: the assessment 'maybe' is not one of", run("tally", saved).err)


def test_a_worksheet_of_the_best_pairs(run, bundle, tmp_path):
    run("worksheet", "--bundle", bundle, "--top", 12, "--out", tmp_path / "top.csv")
    run("export", "--bundle", bundle, "--out", tmp_path / "all.tsv")
    every = sorted(sheet_rows((tmp_path / "all.tsv").read_text()), key=lambda row: -float(row["score"]))
    pairs = [
        [(row["drug_id"], row["disease_id"]) for row in own]
        for own in (sheet_rows((tmp_path / "top.csv").read_text(), ","), every[:12])
    ]
    assert pairs[0] == pairs[1]


def test_awkward_names_stay_text_everywhere(run, browse, tmp_path):
    kinds = ("Drug", "Disease", "<i>Gene")
    nodes = [
        (f"={kind}{n}", '"{}"'.format(name.replace('"', '""')), kind) for kind in kinds for n, name in enumerate(NAMES)
    ]
    edges = [(f"=Drug{n}", "treats", f"=Disease{n}") for n in range(6)]
    edges += [(f"={kind}{n}", "<u>binds", f"=<i>Gene{m}") for kind in kinds[:2] for n in range(6) for m in range(6)]
    run("train", write_graph(tmp_path / "graph", edges, nodes), "--methods", "cbr,mechanism", "--out", tmp_path / "b")
    flags = write_table(tmp_path / "flags.tsv", [("=Drug1", "=Disease0")])
    asked = ("--bundle", tmp_path / "b", "--flag", f"-<u>mine={flags}", "--paths", 10)

    for question in (("rank", "--drug", "=Drug1"), ("explain", "=Drug1", "=Disease0")):
        table = run(*question, *asked, "--report", tmp_path / "d.html").out
        assert all(name in table for name in (NAMES[0], NAMES[5], "-<u>mine")) and not re.search("[\x1b\t]", table)
        page = browse(tmp_path / "d.html")
        assert not page.locator("script, #x, u, i, a[href^='http']").count()
        assert all(name in page.text_content("body") for name in (*NAMES, "<u>binds", "<i>Gene"))

    run("worksheet", "--bundle", tmp_path / "b", "--out", tmp_path / "w.tsv")
    sheets = [
        run(*own, "--format", "tsv").out
        for own in (
            ("rank", "--drug", "=Drug1", *asked),
            ("explain", "=Drug1", "=Disease0", *asked),
            ("search", "=1+1", *asked[:2]),
        )
    ]
    for rows in map(sheet_rows, [*sheets, (tmp_path / "w.tsv").read_text()]):
        cells = [cell for row in rows for name, cell in row.items() if name != "score"]
        assert "=1+1" in map(from_sheet, cells)
        assert not [cell for cell in cells if cell is None or cell.startswith(("=", "+", "-", "@"))]
