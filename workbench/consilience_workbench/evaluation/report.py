"""An evaluation as one HTML file."""

from pathlib import Path

from consilience_workbench.evaluation import plots, tables
from consilience_workbench.evaluation.tables import DIRECTIONS, LABELS, Figures
from consilience_workbench.pages import write_page


def write_report(path: Path, figures: Figures) -> None:
    write_page(
        path, "evaluation.html", figures=figures, plots=plots, tables=tables, directions=DIRECTIONS, every=list(LABELS)
    )
