"""The command that shows the whole product at work."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from consilience.requests import Preset
from consilience_workbench.cli import graphs, models, options
from consilience_workbench.cli.display import show_rankings
from consilience_workbench.cli.options import Format
from consilience_workbench.cli.terminal import note


def demo(
    graph: Annotated[Path, Argument(metavar="GRAPH", help="`starter`, `hetionet`, or your own.")] = Path("starter"),
    drug: Annotated[str | None, Option(metavar="NAME", help="[default: the drug with most edges]")] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the bundle and downloads are kept.")] = Path(".demo"),
    targets: options.Targets = None,
    preset: options.WithPreset = Preset.DEFAULT,
) -> None:
    """Train, start the four services, rank diseases for one drug, and stop."""
    from consilience.bundle.reader import Bundle
    from consilience.client import Client
    from consilience.rpc.settings import ServiceSettings
    from consilience_workbench.fetch import DOWNLOADS
    from consilience_workbench.supervisor import running_suite

    if str(graph) in DOWNLOADS and not graph.exists():
        graphs.fetch(str(graph), out / graph)
        graph = out / graph
    models.train([graph], out / "bundle", targets, preset=preset, force=True)
    bundle = Bundle(out / "bundle")
    if drug is None:
        drugs, treating = bundle.catalog.drugs, bundle.catalog.indications.drugs
        drug = drugs[int(treating[bundle.graph.degrees[drugs.numbers[treating]].argmax()])].id
    note("Starting the four services")
    with running_suite(ServiceSettings.load(bundle=bundle.folder, port=0, metrics_port=0)) as services:
        note(", ".join(f"{name} on {service.address}" for name, service in services.items()))
        with Client(services["ensemble"].address) as client:
            show_rankings([client.rank_diseases(drug, top=5, strict=True)], Format.TABLE)
    command = "consilience" if shutil.which("consilience") else sys.argv[0]
    note(f"Stopped the services. Ask for more with: {command} rank --bundle {bundle.folder} --drug NAME")
