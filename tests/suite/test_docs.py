"""The manual's commands run as they are written."""

import os
import re
import shutil

import pytest

from tests.support import DOCS, blocks, run_script


def test_the_command_line_page(command, bundle, tmp_path):
    """The tests' own bundle stands in for the one default training."""
    script = "".join(blocks("command-line.md", "sh"))
    training = "consilience train starter --out bundle\n"
    assert script.count(training) == 1
    (tmp_path / "bundle").symlink_to(bundle)
    run_script(script.replace(training, ""), tmp_path, command)
    assert {"all.parquet", "drugs.tsv", "rotate.csv", "small"} <= {path.name for path in tmp_path.iterdir()}


def test_the_tutorial(command, bundle, tmp_path, browse):
    script, training = "".join(blocks("tutorial.md", "sh")), "consilience train starter --out bundle\n"
    assert script.count(training) == 1
    (tmp_path / "bundle").symlink_to(bundle)
    out = run_script(script.replace(training, ""), tmp_path, command)
    assert "sotalol inhibits ADRB1; hypertension associates with ADRB1." in out
    assert "Flag: my notes: tried already" in out
    page = browse(tmp_path / "sotalol.html")
    assert page.inner_text("h1") == "Diseases that sotalol may treat"
    assert page.locator("section.pair svg").count() == 5


def test_the_evidence_page(command, bundle, tmp_path):
    (tmp_path / "bundle").symlink_to(bundle)
    run_script("".join(blocks("evidence.md", "sh")), tmp_path, command)
    assert {"answer.json", "sheet.tsv"} <= {path.name for path in tmp_path.iterdir()}


def test_adding_a_method(command, tmp_path, monkeypatch):
    """In a copy of the service, which stands before the installed one."""
    service = shutil.copytree(DOCS.parent / "services/paths/consilience_paths", tmp_path / "copy/consilience_paths")
    [code], [script] = (blocks("adding-a-method.md", language) for language in ("python", "sh"))
    (service / "nearby.py").write_text(code)
    with (service / "methods.py").open("a") as registry:
        registry.write("from consilience_paths.nearby import NEARBY\nMETHODS += (NEARBY,)\n")
    monkeypatch.setenv("PYTHONPATH", str(service.parent), prepend=os.pathsep)
    out = run_script(script.partition("consilience tune")[0], tmp_path, command)
    assert re.search(r"cbr +nearby\n +1  \w", out)


def test_the_python_example(suite, capsys):
    [code] = blocks("services.md", "python")
    exec(code.replace("127.0.0.1:7400", suite.services["ensemble"].address))
    assert "metoprolol inhibits" in capsys.readouterr().out


@pytest.mark.parametrize("page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text()
    assert text.startswith("# ")
    for file, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", text)):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
