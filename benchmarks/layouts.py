"""A generated graph's edges as other tools would write them, for benchmarks.reading.

    python -m benchmarks.layouts GRAPH OUT

GRAPH is from benchmarks.synthetic. OUT gets a folder for each layout, which are about 4 GB in all at scale 1.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from benchmarks.report import arguments


def layouts(edges: pa.Table, nodes: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """Each file's path and its content."""
    random, count = np.random.default_rng(0), len(edges)
    rows = {end: pc.index_in(edges[end], nodes["id"].combine_chunks()) for end in ("source", "target")}
    long_ids = pc.binary_join_element_wise(nodes["kind"], nodes["id"], "::")
    shuffled = {end: long_ids.take(own) for end, own in rows.items()} | {"relation": edges["relation"]}
    yield "shuffled/edges.tsv", pa.table(shuffled).take(random.permutation(count))

    wide = {"relation": edges["relation"], "display_relation": edges["relation"]}
    for side, own in zip("xy", rows.values(), strict=True):
        described = {"id": "id", "type": "kind", "name": "name"}
        wide |= {f"{side}_index": own} | {f"{side}_{name}": nodes[at].take(own) for name, at in described.items()}
        wide[f"{side}_source"] = pa.repeat("NCBI", count)
    yield "primekg/kg.csv", pa.table(wide)

    kgx = edges.select(["source", "relation", "target"]).rename_columns(["subject", "predicate", "object"])
    kgx = kgx.append_column("primary_knowledge_source", pa.repeat("infores:some-source", count))
    pmids = pc.binary_join_element_wise("PMID", pa.array(random.integers(30_000_000, size=count)).cast("string"), ":")
    yield "kgx/edges.tsv", kgx.append_column("publications", pc.if_else(random.random(count) < 0.3, pmids, ""))
    yield "jsonl/edges.jsonl", kgx
    yield "parquet/edges.parquet", edges
    for folder in ("kgx", "jsonl", "parquet"):
        yield f"{folder}/nodes.tsv", nodes.rename_columns({"kind": "category"})


def write(path: Path, table: pa.Table) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path)
    elif path.suffix == ".jsonl":
        with path.open("w", encoding="utf-8") as file:
            for batch in table.to_batches(500_000):
                file.write(batch.to_pandas().to_json(orient="records", lines=True))
    else:
        delimiter = "," if path.suffix == ".csv" else "\t"
        options = pyarrow.csv.WriteOptions(delimiter=delimiter, quoting_style="none", quoting_header="none")
        pyarrow.csv.write_csv(table, path, options)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("out", type=Path)
    given, tabs = parser.parse_args(), pyarrow.csv.ParseOptions(delimiter="\t")
    edges, nodes = (pyarrow.csv.read_csv(given.graph / f"{own}.tsv", parse_options=tabs) for own in ("edges", "nodes"))
    for name, table in layouts(edges, nodes):
        write(given.out / name, table)


if __name__ == "__main__":
    main()
