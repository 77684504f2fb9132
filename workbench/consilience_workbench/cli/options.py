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


Graph = Annotated[Path, Argument(metavar="GRAPH", help="A folder, an edge file, or `starter` for the built-in graph.")]
Targets = Annotated[
    list[str] | None, Option("--target", metavar="RELATION", help="A relation whose edges are indications; repeatable.")
]
AsFormat = Annotated[Format, Option("--format", help="How to print the result.")]
Methods = Annotated[str | None, Option(metavar="A,B", help="Only these methods.  [default: all]")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="Seeds every random choice.")]
WithPreset = Annotated[Preset, Option(help="How much time training may take.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="METHOD.NAME=VALUE", help="Change one setting; repeatable.")
]
OnDevice = Annotated[Device, Option(help="Where embeddings are computed.")]
RayAddress = Annotated[
    str, Option(metavar="ADDR", envvar="CONSILIENCE_RAY_ADDRESS", help="A Ray cluster; `local` starts a private one.")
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
HoldOut = Annotated[Path | None, Option(metavar="FILE", help="Pairs to hide; they guide nothing.")]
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
