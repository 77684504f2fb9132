"""The commands that ask questions, of a server or of a bundle."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from consilience.answers import Policy, Ranking, Side
from consilience.errors import InvalidInputError
from consilience.source import Source
from consilience_workbench.cli import evidence, options
from consilience_workbench.cli.display import show_explanations, show_rankings
from consilience_workbench.cli.options import Format, given, listed
from consilience_workbench.cli.terminal import note, print_result

MOST_DRAWN = 2000

Bundle = Annotated[Path | None, Option(metavar="FOLDER", help="Answer from this bundle, with no servers.")]
Server = Annotated[str | None, Option(metavar="HOST:PORT", help="Ask the ensemble at this address.")]
Strict = Annotated[bool, Option("--strict", help="Fail rather than answer without a method.")]
Timeout = Annotated[float, Option(min=0.001, max=1e6, metavar="SECONDS", help="How long to wait for the server.")]
Names = list[str] | None


def rank(
    drug: Annotated[Names, Option(metavar="NAME", help="Rank diseases for this drug (a name or an id).")] = None,
    disease: Annotated[Names, Option(metavar="NAME", help="Rank drugs for this disease.")] = None,
    drugs: Annotated[Path | None, Option(metavar="FILE", help="For each drug of a list.")] = None,
    diseases: Annotated[Path | None, Option(metavar="FILE", help="For each disease of a list.")] = None,
    bundle: Bundle = None,
    server: Server = None,
    top: Annotated[int | None, Option(help="How many candidates.  [default: 10]")] = None,
    policy: options.WithPolicy = None,
    k: options.Cutoff = None,
    penalty: options.Penalty = None,
    methods: options.Methods = None,
    weights: options.Weights = None,
    mechanism_only: options.MechanismOnly = False,
    discount: Annotated[float | None, Option(help="Mark down candidates with many indications; try 1.")] = None,
    include_known: options.IncludeKnown = False,
    only: Annotated[Names, Option(metavar="NAME", help="Rank only this candidate; repeatable.")] = None,
    only_file: Annotated[Path | None, Option(metavar="FILE", help="The same, for a list.")] = None,
    exclude: Annotated[Names, Option(metavar="NAME", help="Leave out this candidate; repeatable.")] = None,
    exclude_file: Annotated[Path | None, Option(metavar="FILE", help="The same, for a list.")] = None,
    flags: evidence.Flags = None,
    paths: Annotated[int | None, Option(help="Paths per candidate.  [default: 3]")] = None,
    similarity: evidence.WithSimilarity = None,
    max_length: evidence.MaxLength = None,
    through: evidence.Through = None,
    avoid: evidence.Avoid = None,
    avoid_file: evidence.AvoidFile = None,
    no_fold: evidence.NoFold = False,
    report: evidence.Dossier = None,
    trapi: evidence.Trapi = None,
    strict: Strict = False,
    timeout: Timeout = 120,
    style: options.AsFormat = Format.TABLE,
) -> None:
    """Rank the diseases that a drug may treat, or the drugs for a disease."""
    sides = zip(Side, (drug, disease), (drugs, diseases), strict=True)
    asked = [(side, names) for side, own, path in sides if (names := evidence.names(own, path, side))]
    if len(asked) != 1:
        raise InvalidInputError("give either --drug or --disease")
    [(side, names)] = asked
    evidence.check_outputs(report, trapi)
    chosen, conditions = evidence.path_options(similarity, max_length, through, evidence.names(avoid, avoid_file))
    chosen |= given(top=top, paths=paths, policy=policy, k=k, penalty=penalty, methods=listed(methods), strict=strict)
    chosen |= given(weights=options.weights(weights), mechanism_only=mechanism_only, include_known=include_known)
    chosen |= given(discount=discount, fold=not no_fold, flags=evidence.flags(flags))
    chosen |= given(
        only=evidence.names(only, only_file, side.other), exclude=evidence.names(exclude, exclude_file, side.other)
    )
    if policy in (None, Policy.LEARNED) and (k is not None or penalty is not None):
        note("warning: --k and --penalty do not change the learned order; add --policy union or intersection")
    with _source(bundle, server, timeout) as source:
        rankings: Iterable[Ranking] = source.rank_batch(side, names, **chosen)
        kept = list(rankings) if report or trapi else []
        _require_drawable(report, sum(len(own.candidates) for own in kept))
        show_rankings(kept or rankings, style, len(names) > 1 or bool(drugs or diseases), bool(conditions))
    if report:
        from consilience_workbench.dossier import write_rankings

        write_rankings(report, kept, conditions, restricted="only" in chosen or "exclude" in chosen)
        note(f"Wrote {report}")
    if trapi:
        from consilience_workbench.trapi import ranking_response

        evidence.write_json(trapi, ranking_response(kept))


def explain(
    drug: Annotated[str | None, Argument(metavar="DRUG", help="A name or an id.")] = None,
    disease: Annotated[str | None, Argument(metavar="DISEASE", help="A name or an id.")] = None,
    pairs: Annotated[Path | None, Option(metavar="FILE", help="A table of drugs and diseases instead.")] = None,
    bundle: Bundle = None,
    server: Server = None,
    methods: options.Methods = None,
    flags: evidence.Flags = None,
    paths: Annotated[int | None, Option(help="Paths per pair.  [default: 10]")] = None,
    similarity: evidence.WithSimilarity = None,
    max_length: evidence.MaxLength = None,
    through: evidence.Through = None,
    avoid: evidence.Avoid = None,
    avoid_file: evidence.AvoidFile = None,
    no_fold: evidence.NoFold = False,
    report: evidence.Dossier = None,
    trapi: evidence.Trapi = None,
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
    evidence.check_outputs(report, trapi)
    _require_drawable(report, len(named))
    chosen, conditions = evidence.path_options(similarity, max_length, through, evidence.names(avoid, avoid_file))
    chosen |= given(paths=paths, methods=listed(methods), strict=strict, fold=not no_fold, flags=evidence.flags(flags))
    with _source(bundle, server, timeout) as source:
        explanations = list(source.explain_pairs(named, **chosen))
        show_explanations(explanations, style, bool(conditions))
        if report:
            from consilience_workbench.dossier import write_explanations

            write_explanations(report, explanations, conditions, source, strict)
            note(f"Wrote {report}")
    if trapi:
        from consilience_workbench.trapi import explanation_response

        evidence.write_json(trapi, explanation_response(explanations))


def search(
    text: Annotated[str, Argument(metavar="TEXT", help="A name, a synonym or an id, or a part of a name.")],
    bundle: Bundle = None,
    server: Server = None,
    among: Annotated[Side | None, Option(help="Only the drugs, or the diseases.  [default: all nodes]")] = None,
    top: Annotated[int, Option(help="How many nodes.")] = 10,
    timeout: Timeout = 120,
    style: options.AsFormat = Format.TABLE,
) -> None:
    """Look up the graph's nodes by name."""
    with _source(bundle, server, timeout) as source:
        matches = source.search(text, among, top)
    rows = [asdict(own.node) | {"exact": own.exact, "found as": own.spelling} for own in matches]
    print_result(style, list(map(asdict, matches)), ("id", "name", "kind", "exact", "found as"), rows, rows)
    if not rows and style is Format.TABLE:
        note(f"Nothing is like {text!r}")


def _require_drawable(report: Path | None, pairs: int) -> None:
    if report and pairs > MOST_DRAWN:
        raise InvalidInputError(f"a dossier holds at most {MOST_DRAWN:,} pairs, not {pairs:,}; use --format tsv")


def _source(bundle: Path | None, server: str | None, timeout: float) -> Source:
    if bundle and not server:
        from consilience_workbench.local import LocalBundle

        return LocalBundle(bundle)
    if server and not bundle:
        from consilience.client import Client

        return Client(server, timeout)
    raise InvalidInputError("give either --bundle or --server")
