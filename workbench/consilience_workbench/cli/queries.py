"""The commands that ask questions, of a server or of a bundle."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from consilience.answers import Policy, Ranking, Side
from consilience.errors import InvalidInputError
from consilience.source import Source
from consilience_workbench.cli import options
from consilience_workbench.cli.display import show_explanations, show_ranking
from consilience_workbench.cli.options import Format, given, listed
from consilience_workbench.cli.terminal import note

Bundle = Annotated[Path | None, Option(metavar="FOLDER", help="Answer from this bundle, with no servers.")]
Server = Annotated[str | None, Option(metavar="HOST:PORT", help="Ask the ensemble at this address.")]
Strict = Annotated[bool, Option("--strict", help="Fail rather than answer without a method.")]
Timeout = Annotated[float, Option(min=0.001, max=1e6, metavar="SECONDS", help="How long to wait for the server.")]


def rank(
    drug: Annotated[str | None, Option(metavar="NAME", help="Rank diseases for this drug (a name or an id).")] = None,
    disease: Annotated[str | None, Option(metavar="NAME", help="Rank drugs for this disease.")] = None,
    bundle: Bundle = None,
    server: Server = None,
    top: Annotated[int | None, Option(help="How many candidates.  [default: 10]")] = None,
    paths: Annotated[int | None, Option(help="Paths per candidate.  [default: 3]")] = None,
    policy: options.WithPolicy = None,
    k: options.Cutoff = None,
    penalty: options.Penalty = None,
    methods: options.Methods = None,
    weights: options.Weights = None,
    mechanism_only: options.MechanismOnly = False,
    include_known: options.IncludeKnown = False,
    strict: Strict = False,
    timeout: Timeout = 120,
    style: options.AsFormat = Format.TABLE,
) -> None:
    """Rank the diseases that a drug may treat, or the drugs for a disease."""
    asked = [(side, name) for side, name in zip(Side, (drug, disease), strict=True) if name is not None]
    if len(asked) != 1:
        raise InvalidInputError("give either --drug or --disease")
    [(side, name)] = asked
    chosen = given(top=top, paths=paths, policy=policy, k=k, penalty=penalty, methods=listed(methods))
    chosen |= given(weights=options.weights(weights), mechanism_only=mechanism_only, include_known=include_known)
    with _source(bundle, server, timeout) as source:
        ranking = Ranking.collect(source.stream(side, name, strict=strict, **chosen))
    if ranking.header.policy is Policy.LEARNED and (k is not None or penalty is not None):
        note("warning: --k and --penalty do not change the learned order; add --policy union or intersection")
    show_ranking(ranking, side, style)


def explain(
    drug: Annotated[str | None, Argument(metavar="DRUG", help="A name or an id.")] = None,
    disease: Annotated[str | None, Argument(metavar="DISEASE", help="A name or an id.")] = None,
    pairs: Annotated[Path | None, Option(metavar="FILE", help="A table of drugs and diseases instead.")] = None,
    bundle: Bundle = None,
    server: Server = None,
    paths: Annotated[int | None, Option(help="Paths per pair.  [default: 10]")] = None,
    methods: options.Methods = None,
    strict: Strict = False,
    timeout: Timeout = 120,
    style: options.AsFormat = Format.TABLE,
) -> None:
    """Show the paths that join a drug to a disease."""
    if pairs and drug is None:
        from consilience.readers.pairs import read_named_pairs

        named = read_named_pairs(pairs)
    elif not pairs and drug is not None and disease is not None:
        named = [(drug, disease)]
    else:
        raise InvalidInputError("give either a DRUG and a DISEASE, or --pairs")
    with _source(bundle, server, timeout) as source:
        show_explanations(
            source.explain_pairs(named, strict=strict, **given(paths=paths, methods=listed(methods))), style
        )


def _source(bundle: Path | None, server: str | None, timeout: float) -> Source:
    if bundle and not server:
        from consilience_workbench.local import LocalBundle

        return LocalBundle(bundle)
    if server and not bundle:
        from consilience.client import Client

        return Client(server, timeout)
    raise InvalidInputError("give either --bundle or --server")
