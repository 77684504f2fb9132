"""The speed benchmarks in one run, each beside its peers. All of them take some hours on two cores.

    python -m benchmarks --data FOLDER [embedding] [counting] [scale] [serving]

FOLDER holds hetionet/, splits/ and mind/. Generated graphs and bundles are kept in .bench, and `serving` uses those
that `scale` left there. Each benchmark also runs by itself, with options for a shorter run.
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.processes import run
from benchmarks.report import Table, arguments

PARTS = ("embedding", "counting", "scale", "serving")
KEPT = Path(".bench")


def benchmark(name: str, *words: object) -> None:
    print("\n#", name, *words, flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *map(str, words)], check=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*")
    given = parser.parse_args()
    parts, hetionet = given.parts or PARTS, given.data / "hetionet"
    if not set(parts) <= set(PARTS) or not hetionet.is_dir():
        parser.error(f"the parts are {', '.join(PARTS)}, and the data folder (make bench DATA=…) must hold hetionet/")
    if "embedding" in parts:
        dev, test = (given.data / f"splits/hetionet-{own}.tsv" for own in ("dev", "test"))
        benchmark("embedding", hetionet, "--dev", dev, "--hold-out", test, "--race", 600)
    if "counting" in parts:
        benchmark("counting", hetionet)
    if "scale" in parts:
        benchmark("scale", given.data / "mind", KEPT)
        benchmark("layouts", KEPT / "graph-1", KEPT / "layouts")
        for graph in (KEPT / "graph-1", *sorted((KEPT / "layouts").iterdir())):
            benchmark("reading", graph, "--target", "indication")
        benchmark("gnbr")
    if "serving" in parts:
        trained = run("train", hetionet, "--out", KEPT / "bundle-hetionet", "--force")
        Table().row(graph="hetionet", train_seconds=trained.seconds, train_gigabytes=trained.gigabytes)
        for bundle in sorted(KEPT.glob("bundle-*")):
            benchmark("serving", bundle)


if __name__ == "__main__":
    main()
