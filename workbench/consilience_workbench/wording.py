"""Figures and cautions as the terminal and the dossier both put them."""

from consilience.answers import LEAST_P, Header, Path, Side

NOT_ADVICE = "Research hypotheses, not medical advice."
NO_PATH = "No method has a path for this pair."
NO_WANTED_PATH = "No method has a path for this pair that meets the request."
FLAGS = "Flags come only from the graph and from your own lists. A candidate with no flag may still do harm."
PATHS = (
    "A share is the path's part of that method's score. Any p is the chance of so many such paths "
    "in a graph with shuffled edges."
)


def question(side: Side, name: str) -> str:
    return f"Diseases that {name} may treat" if side is Side.DRUG else f"Drugs that may treat {name}"


def reliability(header: Header) -> str:
    meaning = f"how often such a score marked a hidden indication, with {header.held_out_fraction:.0%} of them hidden"
    return f"Reliability: {meaning}. It is not the chance that a drug works."


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "<0.1%"


def shares(path: Path) -> str:
    """A method whose score is not made of paths has no share."""
    plain = ", ".join(method for method in path.methods if method not in path.shares)
    shared = ", ".join(f"{method} {percent(share)}" for method, share in path.shares.items())
    return "; ".join(filter(None, (plain and f"from {plain}", shared and f"share of {shared}")))


def p_value(p: float) -> str:
    return f"p = {p:.2g}" if p > LEAST_P else f"p ≤ {LEAST_P:g}"


def path_facts(path: Path) -> list[str]:
    """What is said after a path, but for its kind."""
    return [
        shares(path),
        *([] if path.p_value is None else [p_value(path.p_value)]),
        *([] if path.support is None else [f"weakest link {path.support:.3f}"]),
        *([f"motif {path.motif}"] if path.motif and path.support is not None else []),
        *([f"{path.folded} more like it"] if path.folded else []),
    ]
