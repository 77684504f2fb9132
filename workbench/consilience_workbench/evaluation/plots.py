"""The report's plots, as SVG."""

import numpy as np

from consilience_workbench.evaluation.tables import DIRECTIONS, Figures
from consilience_workbench.evaluation.trial import BASELINES
from consilience_workbench.pages.drawing import BLUE, GREY, ORANGE, new_figure, svg

POLICIES = ("intersection", "union")


def mrr_by_system(figures: Figures) -> bytes:
    figure, [panels] = new_figure(1, 2, 1.2 + 0.24 * len(figures["drug_to_disease"]["systems"]))
    for axes, (direction, title) in zip(panels, DIRECTIONS.items(), strict=True):
        systems = figures[direction]["systems"]
        for place, (name, own) in enumerate(systems.items()):
            colour = ORANGE if name == "learned" else GREY if name in BASELINES else BLUE
            axes.hlines(place, own["mrr"]["low"], own["mrr"]["high"], color=colour)
            axes.plot(own["mrr"]["value"], place, "o", color=colour)
        axes.set(title=title, xlabel="MRR", xlim=(0, None), ylim=(len(systems) - 0.5, -0.5))
        axes.set_yticks(range(len(systems)), list(systems) if axes is panels[0] else [""] * len(systems))
        axes.grid(axis="y", color="#eeeeee")
    return svg(figure)


def by_ensemble_size(ensembles: Figures) -> bytes:
    figure, panels = new_figure(2, 3, 6)
    for (mrr, coverage, counts), policy in zip(panels, POLICIES, strict=True):
        subsets = ensembles[policy]["subsets"]
        sizes = np.array([len(own["methods"]) for own in subsets])
        for axes, key, colour, label in (
            (mrr, "survivors_mrr", GREY, "survivors only"),
            (mrr, "mrr", BLUE, "all pairs"),
            (coverage, "coverage", BLUE, None),
            (counts, "candidates_per_drug", BLUE, None),
        ):
            values = np.array([own[key] or 0 for own in subsets])
            axes.plot(sizes, values, ".", color=colour, alpha=0.3)
            axes.plot(
                np.unique(sizes), [values[sizes == n].mean() for n in np.unique(sizes)], color=colour, label=label
            )
            axes.set(xlabel="methods in the ensemble", xticks=np.unique(sizes))
        mrr.set(title=f"MRR, {policy}", ylim=(0, 1))
        mrr.legend(frameon=False)
        coverage.set(title=f"Coverage, {policy}", ylim=(0, 1.02))
        counts.set(title=f"Candidates per drug, {policy}", ylim=(0, None))
    return svg(figure)


def rank_distributions(ensembles: Figures) -> bytes:
    figure, [panels] = new_figure(1, 2, 3.6)
    keys = {"whislo": "p5", "q1": "q1", "med": "median", "q3": "q3", "whishi": "p95"}
    for axes, policy in zip(panels, POLICIES, strict=True):
        sizes = ensembles[policy]["sizes"]
        for group, shift, colour in (("indications", -0.18, ORANGE), ("others", 0.18, BLUE)):
            if filled := [own for own in sizes if own[group]]:
                boxes = [{name: own[group][key] for name, key in keys.items()} for own in filled]
                style = {"boxprops": {"facecolor": colour}, "medianprops": {"color": "black"}, "patch_artist": True}
                axes.bxp(
                    boxes, [own["size"] + shift for own in filled], widths=0.3, showfliers=False, label=group, **style
                )
        axes.set(title=policy.capitalize(), xlabel="methods in the ensemble", ylabel="rank", yscale="log")
        axes.set_xticks([own["size"] for own in sizes], [str(own["size"]) for own in sizes])
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return svg(figure)


def reliability(calibration: Figures) -> bytes:
    figure, [[axes]] = new_figure(1, 1, 4, width=5)
    said, observed, low, high = (
        np.array([own[key] for own in calibration["bins"]]) for key in ("reliability", "observed", "low", "high")
    )
    floor = said.min() / 5
    axes.plot([floor, 1], [floor, 1], color=GREY, linewidth=1)
    axes.vlines(said, np.maximum(low, floor), high, color=BLUE)
    axes.plot(said, np.maximum(observed, floor), "o", color=BLUE)
    axes.set(xscale="log", yscale="log", xlabel="reliability", ylabel="share that were hidden indications")
    return svg(figure)
