"""What all plots share."""

import io
from typing import Any

import matplotlib
from matplotlib.figure import Figure

BLUE, ORANGE, GREY, GREEN = "#1f6fb2", "#d9822b", "#8a8f98", "#3a9a5c"


def new_figure(rows: int, columns: int, height: float, width: float = 10, **options: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(width, height), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False, **options)
    for axes in panels.flat:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def svg(figure: Figure) -> bytes:
    with matplotlib.rc_context({"svg.hashsalt": "consilience"}):
        figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    return image.getvalue()
