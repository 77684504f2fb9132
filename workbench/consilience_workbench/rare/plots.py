"""The plots of the rare-disease report, as SVG."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.cluster import hierarchy

from consilience_workbench.curation.labels import LABELS
from consilience_workbench.pages.drawing import BLUE, GREEN, GREY, ORANGE, new_figure, svg

Figures = Mapping[str, Any]

COLOURS = (ORANGE, BLUE, GREEN, GREY)
UNASSESSED = "not assessed"


def curves(evaluation: Figures) -> bytes:
    figure, [[roc, precision]] = new_figure(1, 2, 4.4)
    for (name, own), colour in zip(evaluation["models"].items(), COLOURS, strict=True):
        roc.plot(own["fpr"], own["tpr"], color=colour, label=name)
        precision.plot(own["recall"], own["precision"], color=colour, drawstyle="steps-post")
    roc.plot([0, 1], [0, 1], color=GREY, linewidth=0.5, linestyle=":")
    roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
    roc.legend(frameon=False, loc="lower right")
    precision.set(title="Precision and recall", xlabel="recall", ylabel="precision", ylim=(0, 1.02))
    return svg(figure)


def umap(points: Figures) -> bytes:
    figure, [[axes]] = new_figure(1, 1, 5, width=8)
    for key, label, colour in (("negatives", "random pair", BLUE), ("positives", "gold indication", ORANGE)):
        axes.plot(*np.reshape(points[key], (-1, 2)).T, ".", color=colour, alpha=0.5, markersize=5, label=label)
    axes.plot(*points["treatment"], "*", color="black", markersize=16, label="treatment vector")
    axes.set(xticks=[], yticks=[], xlabel="UMAP 1", ylabel="UMAP 2")
    figure.legend(frameon=False, loc="outside right upper")
    return svg(figure)


def theme_similarity(themes: Figures) -> bytes:
    side = 3.5 + 0.19 * len(themes["names"])
    figure, [[tree, axes]] = new_figure(1, 2, side, width=side + 2, width_ratios=[1, 6])
    order = [0]
    if themes["linkage"]:
        style = {"no_labels": True, "color_threshold": 0, "above_threshold_color": GREY}
        order = hierarchy.dendrogram(np.array(themes["linkage"]), orientation="left", ax=tree, **style)["leaves"]
    tree.axis("off")
    cosines = np.array(themes["cosines"])[np.ix_(order, order)]
    figure.colorbar(axes.imshow(cosines, cmap="RdBu_r", vmin=-1, vmax=1, origin="lower", aspect="auto"), label="cosine")
    names = [themes["names"][at] for at in order]
    axes.set_xticks(range(len(order)), names, rotation=45, ha="right", fontsize=8, parse_math=False)
    axes.set_yticks(range(len(order)), names, fontsize=8, parse_math=False)
    return svg(figure)


def theme_precision(themes: Figures) -> bytes:
    figure, [[axes]] = new_figure(1, 1, 1 + 0.25 * len(themes["names"]), width=7)
    order = np.argsort(-np.mean(themes["precisions"], axis=1), kind="stable")
    precisions = np.array(themes["precisions"])[order]
    axes.imshow(precisions, cmap="Oranges", vmin=0.5, vmax=1.25, aspect="auto")
    for (row, column), value in np.ndenumerate(precisions):
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=9)
    axes.set_xticks(range(len(themes["recalls"])), [f"{recall:.0%}" for recall in themes["recalls"]])
    axes.set_yticks(range(len(order)), [themes["names"][at] for at in order], fontsize=9, parse_math=False)
    axes.set(xlabel="recall")
    return svg(figure)


def motifs(candidates: Sequence[Figures], assessments: Mapping[tuple[str, str], str]) -> bytes:
    groups: dict[str, list[Figures]] = defaultdict(list)
    for row in candidates:
        groups[assessments.get((row["drug"]["id"], row["disease"]["id"]), UNASSESSED)].append(row["motifs"])
    labels = [label for label in (*LABELS, UNASSESSED) if label in groups]
    figure, [[axes]] = new_figure(1, 1, 1.2 + 0.4 * len(labels), width=8)
    totals = [sum(map(Counter, groups[label]), Counter[str]()) for label in labels]
    left = np.zeros(len(labels))
    for motif, colour in zip(candidates[0]["motifs"] if candidates else (), COLOURS, strict=False):
        shares = np.array([own[motif] / max(own.total(), 1) for own in totals])
        axes.barh([f"{label} ({len(groups[label])})" for label in labels], shares, left=left, color=colour, label=motif)
        left += shares
    axes.set(xlim=(0, 1), xlabel="share of paths")
    axes.invert_yaxis()
    figure.legend(frameon=False, loc="outside upper center", ncols=4)
    return svg(figure)
