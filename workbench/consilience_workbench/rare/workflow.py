"""From the files to the table, the bundle and the figures."""

from dataclasses import asdict, dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, cast

import numpy as np

from consilience.answers import Side
from consilience.bundle.writer import write_bundle
from consilience.errors import InvalidInputError, NotApplicableError
from consilience.graph.edges import keep_nodes, keep_pairs
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Runtime, Training
from consilience.progress import Progress
from consilience_kge.ukge import NAME, UkgeRanker, UkgeSettings
from consilience_workbench.rare import candidates, protocol
from consilience_workbench.rare.analyses import analyse
from consilience_workbench.rare.node2vec import node2vec
from consilience_workbench.rare.priority import Priorities, Status, prioritise, with_orphanet_names
from consilience_workbench.rare.proximity import Proximity
from consilience_workbench.rare.sources import Sources
from consilience_workbench.training import Job, train, training_graph


@dataclass(frozen=True)
class Wishes:
    least_per_million: float
    """The prevalence that has priority."""
    top: int
    per_disease: int


def run(graph: Graph, sources: Sources, job: Job, wishes: Wishes, bundle: Path, progress: Progress) -> dict[str, Any]:
    """Write the bundle, and return all figures.

    The evaluation is on the paper's cut of the graph. The bundle, which gives the table, also keeps the rare diseases
    that have no priority, so that it can answer for those too.
    """
    graph = with_orphanet_names(graph, sources).with_indications(Pairs.joined(sources.gold, sources.approved))
    catalog, priorities = graph.catalog, prioritise(graph, sources, wishes.least_per_million)
    in_paper, in_bundle = priorities.in_paper, priorities.in_bundle
    paper, served = keep_nodes(graph, in_paper), training_graph(keep_nodes(graph, in_bundle), job)

    with ThreadPool(1) as beside:
        network = sources.network
        embedding = network and beside.apply_async(node2vec, (network.links, job.seed))
        evaluation, job = _evaluate(paper, keep_pairs(catalog, sources.gold, in_paper), job, progress)
        trained = train(served, job, progress)
        if NAME not in trained.parts:
            raise InvalidInputError(f"{NAME} could not be fitted: {trained.manifest.methods[NAME].abstention}")
        digest = write_bundle(bundle, trained.graph, trained.parts, trained.manifest, replace=False)
        progress("network proximity", 0, 1)
        proximity = Proximity(embedding.get(), network.links.degrees(), job.seed) if network and embedding else None

    ranker = UkgeRanker(Training(served, Runtime()), trained.parts[NAME])
    return {
        "bundle": digest,
        "seed": job.seed,
        "least_per_million": wishes.least_per_million,
        "inputs": sources.counts,
        "statuses": priorities.counts,
        "graphs": {name: _size(own) for name, own in (("whole", graph), ("paper's cut", paper), ("bundle", served))},
        "evaluation": evaluation,
        "candidates": _table(graph, served, ranker, priorities, sources, proximity, wishes),
        "unmatched": sources.unmatched,
        "indications": [{"drug": drug, "disease": disease} for drug, disease in catalog.ids(catalog.indications)],
        "disorders": [
            {
                "orpha_code": own.code,
                "name": own.name,
                "status": priorities.statuses[own.code],
                "prevalence": own.prevalence,
                "disease_ids": "|".join(catalog.diseases[at].id for at in sorted(sources.matches[own.code])),
            }
            for own in sources.disorders
        ],
    }


def _size(graph: Graph) -> dict[str, int]:
    catalog = graph.catalog
    return {
        "nodes": len(catalog.nodes),
        "edges": graph.edge_total,
        "drugs": len(catalog.drugs),
        "diseases": len(catalog.diseases),
        "indications": len(catalog.indications),
    }


def _evaluate(graph: Graph, gold: Pairs, job: Job, progress: Progress) -> tuple[dict[str, Any], Job]:
    """The protocol's figures, or why there are none, and the job with the learning rate that it chose."""
    planned = job.plan[NAME]
    try:
        outcome = protocol.evaluate(graph, gold, cast(UkgeSettings, planned.settings), job.runtime, job.seed, progress)
    except NotApplicableError as error:
        return {"skipped": str(error)}, job
    progress("analysing the embedding", 0, 1)
    plan = {**job.plan, NAME: replace(planned, settings=outcome.settings)}
    return analyse(graph, outcome, job.seed), replace(job, plan=plan)


def _table(
    whole: Graph,
    served: Graph,
    ranker: UkgeRanker,
    priorities: Priorities,
    sources: Sources,
    proximity: Proximity | None,
    wishes: Wishes,
) -> list[dict[str, Any]]:
    drugs, diseases = (np.flatnonzero(priorities.in_bundle[whole.catalog.axis(side).numbers]) for side in Side)
    asked = np.flatnonzero(np.isin(diseases, list(priorities.diseases)))
    pairs, scores = candidates.novel_pairs(served, ranker, asked, wishes.top, wishes.per_disease)
    in_whole = Pairs(drugs[pairs.drugs], diseases[pairs.diseases])
    gene_sets = [(sources.genes[Side.DRUG][drug], sources.genes[Side.DISEASE][disease]) for drug, disease in in_whole]
    disorders = {
        at: own
        for own in sources.disorders
        if priorities.statuses[own.code] is Status.PRIORITY
        for at in sources.matches[own.code]
    }
    columns = (
        in_whole,
        scores.tolist(),
        candidates.proximities(proximity, gene_sets),
        candidates.path_evidence(served, pairs),
    )
    return [
        {
            "drug": asdict(whole.catalog.drugs[drug]),
            "disease": asdict(whole.catalog.diseases[disease]),
            "orpha_code": disorders[disease].code,
            "orphanet_name": disorders[disease].name,
            "prevalence": disorders[disease].prevalence,
            "known_drugs": len(whole.catalog.answers[Side.DISEASE].row(disease)),
            "score": score,
            "proximity": nearness,
        }
        | evidence
        for (drug, disease), score, nearness, evidence in zip(*columns, strict=True)
    ]
