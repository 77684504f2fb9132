"""Searching each method's settings with Optuna, by MRR on dev pairs. A study lives in a folder, and can be resumed."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState
from threadpoolctl import threadpool_limits

from consilience.errors import InvalidInputError, NotApplicableError
from consilience.files import replacing
from consilience.graph.graph import Graph
from consilience.graph.pairs import Pairs
from consilience.methods import Method, Runtime, Settings, Training
from consilience.progress import Progress
from consilience_rephetio.workers import Worker, Workers, open_workers
from consilience_workbench.evaluation.metrics import pair_mrr
from consilience_workbench.evaluation.splits import split_indications
from consilience_workbench.plan import Planned
from consilience_workbench.training import Job, training_graph
from consilience_workbench.tuned import SETTINGS, Tuned

JOURNAL = "study.journal"
TRIALS_TOGETHER = 4
"""Trials are proposed so many at a time, whatever the workers, so that a study is the same on any cluster."""


def tune(whole: Graph, job: Job, folder: Path, trials: int, progress: Progress) -> list[dict[str, Any]]:
    """Bring each method's study up to `trials` finished trials. Without dev pairs, a fifth of the indications serve."""
    if not len(job.dev):
        job = replace(job, dev=split_indications(whole.without(job.held_out).catalog, "pair", 5, job.seed)[0])
    graph = training_graph(whole, job)
    job = replace(job, dev=job.dev.without(job.denied))
    if (folder / SETTINGS).exists() and not (folder / JOURNAL).exists():
        raise InvalidInputError(f"{folder} holds a {SETTINGS} that is not from a study; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage, results = JournalStorage(JournalFileBackend(str(folder / JOURNAL))), []
    with Training(graph, job.runtime, job.seed) as training:
        for name, planned in job.plan.items():
            if planned.imported:
                continue
            study = optuna.create_study(storage=storage, study_name=name, direction="maximize", load_if_exists=True)
            task = _fingerprint(graph, job, planned)
            if study.user_attrs.get("task", task) != task:
                raise InvalidInputError(f"{folder} tuned {name} on other data or settings; choose another --out")
            study.set_user_attr("task", task)
            _search(study, planned, job, trials, training.shared(open_workers), progress)
            tuned = Tuned.read(folder) if (folder / SETTINGS).exists() else Tuned(methods={}, dev=[])
            tuned.methods[name] = asdict(planned.settings) | study.best_params
            tuned.dev = sorted({*tuned.dev, *graph.catalog.ids(job.dev)})
            with replacing(folder / SETTINGS) as scratch:
                scratch.write_text(tuned.model_dump_json(indent=1), encoding="utf-8")
            finished = _finished(study)
            scores = {"start_mrr": finished[0].value, "best_mrr": study.best_value}
            results.append({"method": name, "trials": len(finished), **scores, "settings": study.best_params})
    return results


def _search(study: optuna.Study, planned: Planned, job: Job, trials: int, workers: Workers, progress: Progress) -> None:
    """The first trial is the settings as they stand, so the best is never worse than those on the dev pairs."""
    space = _space(planned.settings)
    if not _finished(study):
        study.enqueue_trial({name: getattr(planned.settings, name) for name in space})
    while (done := len(_finished(study))) < trials:
        progress(f"{study.study_name}: tuning", done, trials)
        # Seeded by the study's length, or a resumed study would draw its first trials again.
        study.sampler = optuna.samplers.TPESampler(seed=(job.seed + len(study.trials)) % 2**32)
        asked = [study.ask(space) for _ in range(min(TRIALS_TOGETHER, trials - done))]
        settings = [replace(planned.settings, **trial.params) for trial in asked]
        tasks = [partial(_dev_mrr, planned.method, own, job.dev.distinct(), job.seed) for own in settings]
        for trial, mrr in zip(asked, workers.run(tasks), strict=True):
            study.tell(trial, mrr)


def _finished(study: optuna.Study) -> list[optuna.trial.FrozenTrial]:
    return study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])


def _space(settings: Settings) -> dict[str, BaseDistribution]:
    """Each declared range, widened to hold the starting value. A value of 0 switches a thing off, and stays."""
    space: dict[str, BaseDistribution] = {}
    for field in fields(settings):
        value, span = getattr(settings, field.name), field.metadata.get("search")
        if span and value:
            kind = IntDistribution if isinstance(value, int) else FloatDistribution
            space[field.name] = kind(min(span[0], value), max(span[1], value), log=True)
    return space


def _dev_mrr(method: Method[Any], settings: Settings, dev: Pairs, seed: int, worker: Worker) -> float:
    with Training(worker.graph, Runtime(), seed) as training, threadpool_limits(1):
        try:
            return pair_mrr(method.load(training, method.fit(training, settings)), training.catalog, dev)
        except NotApplicableError:
            return 0.0


def _fingerprint(graph: Graph, job: Job, planned: Planned) -> str:
    facts: Mapping[str, Any] = {"seed": job.seed, "settings": asdict(planned.settings)}
    digest, dev = hashlib.sha256(json.dumps(facts).encode()), job.dev.distinct()
    for array in (dev.drugs, dev.diseases, *(array for links in graph.links.values() for array in links)):
        digest.update(array.tobytes())
    return digest.hexdigest()
