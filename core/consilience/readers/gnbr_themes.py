"""GNBR's four categories and their themes (Percha and Altman 2018), each with its verb and its role."""

from typing import NamedTuple

from consilience.graph.schema import RelationRole as Role

CHEMICAL, GENE, DISEASE = "Chemical", "Gene", "Disease"


class Category(NamedTuple):
    kinds: tuple[str, str]
    themes: tuple[str, ...]

    @property
    def name(self) -> str:
        return "-".join(self.kinds).lower()


CATEGORIES = (
    Category((CHEMICAL, DISEASE), ("T", "C", "Sa", "Pr", "Pa", "J", "Mp")),
    Category((CHEMICAL, GENE), ("A+", "A-", "B", "E+", "E-", "E", "N", "O", "K", "Z")),
    Category((GENE, DISEASE), ("U", "Ud", "D", "J", "Te", "Y", "G", "Md", "X", "L")),
    Category((GENE, GENE), ("B", "W", "V+", "E+", "E", "I", "H", "Rg", "Q")),
)

THEMES = {
    "T": ("treats", Role.TREATS),
    "C": ("inhibits cell growth in", Role.RELIEVES),
    "Sa": ("has side effect", Role.HARMS),
    "Pr": ("prevents", Role.RELIEVES),
    "Pa": ("alleviates", Role.RELIEVES),
    "J": ("helps to cause", Role.HARMS),
    "Mp": ("marks the course of", Role.MARKS),
    "A+": ("agonises", Role.BINDS),
    "A-": ("antagonises", Role.BINDS),
    "B": ("binds", Role.BINDS),
    "E+": ("raises expression of", Role.ACTS),
    "E-": ("lowers expression of", Role.ACTS),
    "E": ("affects expression of", Role.ACTS),
    "N": ("inhibits", Role.ACTS),
    "O": ("is transported by", Role.ASSOCIATES),
    "K": ("is metabolised by", Role.ASSOCIATES),
    "Z": ("affects enzyme activity of", Role.ACTS),
    "U": ("has mutations that cause", Role.HARMS),
    "Ud": ("has mutations that alter", Role.ASSOCIATES),
    "D": ("is a drug target in", Role.ASSOCIATES),
    "Te": ("may be therapeutic in", Role.RELIEVES),
    "Y": ("has variants that alter the risk of", Role.ASSOCIATES),
    "G": ("promotes", Role.HARMS),
    "Md": ("is a diagnostic marker of", Role.MARKS),
    "X": ("is overexpressed in", Role.ASSOCIATES),
    "L": ("is misregulated in", Role.ASSOCIATES),
    "W": ("enhances the response of", Role.ACTS),
    "V+": ("activates", Role.ACTS),
    "I": ("signals through", Role.ACTS),
    "H": ("is in one complex with", Role.ASSOCIATES),
    "Rg": ("regulates", Role.ACTS),
    "Q": ("marks cells that produce", Role.ASSOCIATES),
}
