"""Time and peak memory of `consilience inspect` on generated files in GNBR's format.

    python -m benchmarks.gnbr [--sentences 10000000] [--pairs 1000000] [--paths 1000000]

Each of the four categories gets a quarter. Sentences fall on pairs and on dependency paths with heavy tails.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.report import arguments
from consilience.readers.gnbr_themes import CATEGORIES, CHEMICAL, DISEASE, GENE, Category

NODES = {CHEMICAL: 45_000, GENE: 80_000, DISEASE: 8_000}
IDS = {CHEMICAL: "MESH:C{:06}", GENE: "{}", DISEASE: "MESH:D{:06}"}
SENTENCE = "These findings indicate that the first one alters the course of the second one in cultured cells ."


def generate(folder: Path, category: Category, sentences: int, pairs: int, paths: int) -> None:
    random = np.random.default_rng(CATEGORIES.index(category))

    def skewed(most: int, count: int) -> list[int]:
        return (most * random.random(count) ** 2).astype(int).tolist()

    def path(number: int) -> str:
        return f"word{number}|nsubj|START_ENTITY word{number}|nmod|role role|nmod|END_ENTITY"

    with (folder / f"part-i-{category.name}-path-theme-distributions.txt").open("w") as file:
        print("path", *(f"{theme}\t{theme}.ind" for theme in category.themes), sep="\t", file=file)
        for number, scores in enumerate(random.geometric(0.15, (paths, len(category.themes))) - 1):
            print(path(number).lower(), *(f"{score:.6f}\t0" for score in scores), sep="\t", file=file)
    first, second = category.kinds
    ends = list(zip(skewed(NODES[first], pairs), skewed(NODES[second], pairs), strict=True))
    with (folder / f"part-ii-dependency-paths-{category.name}-sorted-with-themes.txt").open("w") as file:
        drawn = zip(skewed(pairs, sentences), skewed(paths, sentences), strict=True)
        for number, (pair, own) in enumerate(drawn):
            (a, b), pmid = ends[pair], 10_000_000 + number
            names, ids = f"{first} {a}\t{second} {b}", f"{IDS[first].format(a)}\t{IDS[second].format(b)}"
            file.write(
                f"{pmid}\t0\tn{a}\t1,9\tn{b}\t20,29\t{names}\t{ids}\t{first}\t{second}\t{path(own)}\t{SENTENCE}\n"
            )


def main() -> None:
    parser = arguments(__doc__)
    for name, default in (("sentences", 10_000_000), ("pairs", 1_000_000), ("paths", 1_000_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    sizes = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor() as pool:
            quarters = [size // len(CATEGORIES) for size in sizes.values()]
            for job in [pool.submit(generate, Path(folder), category, *quarters) for category in CATEGORIES]:
                job.result()
        size, started = sum(file.stat().st_size for file in Path(folder).iterdir()), time.perf_counter()
        command = [Path(sys.executable).with_name("consilience"), "inspect", folder, "--format", "json"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE)
        facts, usage = json.load(process.stdout or sys.stdin), os.wait4(process.pid, 0)[2]
    print(f"{sizes['sentences']:,} sentences in {size / 1e9:.1f} GB give {facts['edges']:,} edges")
    print(f"{time.perf_counter() - started:.0f} s, {usage.ru_maxrss / 1e6:.2f} GB at the peak")


if __name__ == "__main__":
    main()
