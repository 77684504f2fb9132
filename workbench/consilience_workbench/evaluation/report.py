"""An evaluation as one HTML file that needs nothing else."""

import base64
from pathlib import Path

import jinja2

from consilience.files import replacing
from consilience_workbench.evaluation import plots, tables
from consilience_workbench.evaluation.tables import DIRECTIONS, LABELS, Figures


def write_report(path: Path, figures: Figures) -> None:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.filters["image"] = lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    page = environment.get_template("report.html").render(
        figures=figures, plots=plots, tables=tables, directions=DIRECTIONS, every=list(LABELS)
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
