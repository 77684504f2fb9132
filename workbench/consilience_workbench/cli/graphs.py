"""The commands that work on a graph's files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from consilience_workbench.cli import options
from consilience_workbench.cli.options import Format
from consilience_workbench.cli.progress import progress_display
from consilience_workbench.cli.sources import Named
from consilience_workbench.cli.terminal import note, print_json, print_table, print_tsv


def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="The graph: hetionet.")],
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Where to put it.  [default: NAME]")] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Another folder on the web with the same files.")] = None,
) -> None:
    """Download a public graph and check its checksums."""
    from consilience_workbench import fetch as fetching

    download, folder = fetching.find_download(name), out or Path(name)
    with progress_display() as progress:
        fetching.fetch(download, folder, mirror, progress)
    note(f"{folder} holds {download.credit}")


def inspect(
    graph: options.Graph,
    targets: options.Targets = None,
    columns: options.Columns = None,
    formats: options.Formats = None,
) -> None:
    """Say what is read from a graph's files."""
    from consilience_workbench.inspection import describe

    named = Named(graph, targets, columns, formats)
    facts = describe(named.read(need_target=False))
    if (style := named.style()) is Format.JSON:
        print_json(facts)
        return
    kinds, relations, *_ = map(facts.pop, ("kinds", "relations", "sources", "warnings"))
    facts["targets"] = ", ".join(facts["targets"]) or "none"
    if style is Format.TSV:
        rows = [("total", name, value) for name, value in facts.items()]
        rows += [("kind", kind["kind"], kind["nodes"]) for kind in kinds]
        rows += [("relation", relation["code"], relation["edges"]) for relation in relations]
        print_tsv(heads := ("section", "name", "value"), (dict(zip(heads, row, strict=True)) for row in rows))
        return
    for table in filter(None, (kinds, relations)):
        print_table(table)
        print()
    print_table([{"in all": name.replace("_", " "), "": value} for name, value in facts.items()])


def dwpc(
    graph: options.Graph,
    pairs: Annotated[Path, Option(metavar="FILE", help="A table of drugs and diseases.")],
    metapath: Annotated[
        list[str] | None, Option(metavar="CODE", help="Such as CbGaD; repeatable.  [default: all of 2 to 4 edges]")
    ] = None,
    damping: Annotated[float, Option(help="The exponent on degrees.")] = 0.4,
    targets: options.Targets = None,
    columns: options.Columns = None,
    formats: options.Formats = None,
) -> None:
    """Count the paths between pairs, plain and degree-weighted."""
    from consilience.readers.pairs import read_pairs
    from consilience_workbench.dwpc import COLUMNS, dwpc_rows

    named = Named(graph, targets, columns, formats)
    read, style = named.read().graph, named.style(Format.TSV)
    rows = dwpc_rows(read, read_pairs(pairs, read.catalog), options.listed(",".join(metapath or ())), damping)
    if style is Format.TSV:
        print_tsv(COLUMNS, rows)
    else:
        (print_json if style is Format.JSON else print_table)(list(rows))
