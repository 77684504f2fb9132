"""Arguments and options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from consilience.answers import Policy
from consilience.errors import InvalidInputError
from consilience.requests import Preset


class Format(StrEnum):
    TABLE = "table"
    TSV = "tsv"
    JSON = "json"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


GRAPH_FORMATS = ("hetionet", "mind", "triples", "drkg", "primekg", "kgx", "neo4j", "gnbr", "edges")
_GRAPH = "A folder, an archive, an edge file or `starter`; then any that add edges or indications to it."
_READ_AS = f"How to read the graph, if not as its files suggest: {', '.join(GRAPH_FORMATS)}."

Graph = Annotated[list[Path], Argument(metavar="GRAPH...", help=_GRAPH)]
GraphFormat = Annotated[list[str] | None, Option("--format", metavar="NAME", help=_READ_AS)]
Formats = Annotated[
    list[str] | None,
    Option("--format", metavar="NAME", help=f"How to print: table, tsv or json. Given again: h{_READ_AS[1:]}"),
]
Columns = Annotated[
    list[str] | None, Option(metavar="source=A,target=B,…", help="The headings of an edge table; repeatable.")
]
Targets = Annotated[
    list[str] | None, Option("--target", metavar="RELATION", help="A relation whose edges are indications; repeatable.")
]
AsFormat = Annotated[Format, Option("--format", help="How to print the result.")]
Methods = Annotated[str | None, Option(metavar="A,B", help="Only these methods.  [default: all that suit the graph]")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="Seeds every random choice.")]
WithPreset = Annotated[Preset, Option(help="How much time training may take.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="METHOD.NAME=VALUE", help="Change one setting; repeatable.")
]
OnDevice = Annotated[Device, Option(help="Where embeddings are computed.")]
RayAddress = Annotated[
    str | None,
    Option(
        metavar="ADDR",
        envvar="CONSILIENCE_RAY_ADDRESS",
        help="A Ray cluster, or `local` for a private one, which is the default where it pays.",
    ),
]
WithPolicy = Annotated[Policy | None, Option(help="How the methods' lists become one.  [default: learned]")]
Cutoff = Annotated[int | None, Option("--k", help="How much of each method's list counts.  [default: 100]")]
Penalty = Annotated[float | None, Option(help="The rank of a candidate outside a method's top k.  [default: k + 1]")]
IncludeKnown = Annotated[bool, Option("--include-known", help="Rank the training indications too, flagged.")]
Weights = Annotated[str | None, Option(metavar="A=2,B=0.5", help="Methods' weights in a union or an intersection.")]
MechanismOnly = Annotated[bool, Option("--mechanism-only", help="Rank by mechanism paths alone, not by similarity.")]
Indications = Annotated[
    list[Path] | None, Option(metavar="FILE", help="The known indications, in place of the target's edges; repeatable.")
]
HoldOut = Annotated[
    str | None, Option(metavar="FILE", help="Pairs to hide, which guide nothing; or `supplied`, the graph's own split.")
]
Dev = Annotated[Path | None, Option(metavar="FILE", help="More pairs to hide, which may guide tuning.")]
Tuned = Annotated[Path | None, Option(metavar="FOLDER", help="Use the settings that `tune` found.")]
Pykeen = Annotated[
    list[str] | None,
    Option(metavar="MODEL|FOLDER", help="One more voter: a PyKEEN model to train, or a saved run that you trust."),
]


def weights(text: str | None) -> dict[str, float] | None:
    try:
        entries = (entry.split("=") for entry in listed(text))
        return {method.strip().lower(): float(weight) for method, weight in entries} or None
    except ValueError:
        raise InvalidInputError(f"--weights must look like rephetio=2,cbr=0.5, not {text!r}") from None


def listed(text: str | None) -> list[str]:
    return [name for name in (text or "").split(",") if name.strip()]


def given(**options: Any) -> Any:
    """The options that the user set. The answering side has the defaults."""
    return {name: value for name, value in options.items() if value is not None}
