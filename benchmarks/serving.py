"""How long a ranking takes through each interface: the top 10 with 3 paths each, from real processes on loopback.

python benchmarks/serving.py BUNDLE
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from consilience.answers import Side
from consilience.bundle.reader import Bundle
from consilience.client import Client
from consilience.rpc.settings import ServiceSettings
from consilience_workbench.supervisor import running_suite


def report(label: str, ask: Callable[[str], object], queries: Iterable[str]) -> None:
    seconds = []
    for query in queries:
        started = time.perf_counter()
        ask(query)
        seconds.append(time.perf_counter() - started)
    print(
        label, len(seconds), *(f"{1000 * own:.0f}" for own in (np.median(seconds), max(seconds))), sep="\t", flush=True
    )


def command(*arguments: object) -> Callable[[str], object]:
    words = [Path(sys.executable).with_name("consilience"), *map(str, arguments)]
    return lambda query: subprocess.run([*words, query], check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundle", type=Path)
    folder = parser.parse_args().bundle
    catalog, random = Bundle(folder).catalog, np.random.default_rng(0)
    ids = {side: random.permutation(catalog.axis(side).table["id"].to_pylist())[:50].tolist() for side in Side}
    print("interface\trequests\tmedian_ms\tslowest_ms")
    with running_suite(ServiceSettings.load(bundle=folder, port=0, metrics_port=0)) as services:
        with Client(address := services["ensemble"].address) as client:
            for side, ask in zip(Side, (client.rank_diseases, client.rank_drugs), strict=True):
                for state in ("first asked", "asked again"):
                    report(f"client, a {side} {state}", ask, ids[side])
            others = random.permutation(catalog.drugs.table["id"].to_pylist())[:100].tolist()
            report("client, a batch of 50 drugs", lambda _: list(client.rank_batch(Side.DRUG, others[:50])), [""])
            report(
                "client, explain with 10 paths", lambda drug: client.explain(drug, ids[Side.DISEASE][0]), others[50:]
            )
            report("client, search", client.search, catalog.diseases.table["name"].to_pylist()[:50])
        report("rank --server", command("rank", "--server", address, "--drug"), ids[Side.DRUG][:5])
    report("rank --bundle", command("rank", "--bundle", folder, "--drug"), ids[Side.DRUG][:5])
    report("--help", command(), ["--help"] * 5)


if __name__ == "__main__":
    main()
