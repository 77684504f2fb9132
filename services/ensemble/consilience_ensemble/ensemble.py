"""Answering a request: fan out, fuse, fetch the evidence. The same code runs behind gRPC and on a local bundle."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import Protocol, TypeVar

import numpy as np

from consilience.answers import Candidate, Explanation, Header, MethodStatus, Path, Side, State, describe_statuses
from consilience.arrays import Ints, batches
from consilience.backend import Explained, Scored
from consilience.bundle.reader import Bundle
from consilience.errors import ConsilienceError, InvalidInputError, UnavailableError
from consilience.graph.pairs import Pairs
from consilience.ranking import best_first
from consilience.requests import MAX_PAIRS, ExplainSettings, RankSettings, check_range, choose_methods
from consilience_ensemble.evidence import merge_paths
from consilience_ensemble.fusion import fuse

EVIDENCE_BATCH = 25
"""Candidates whose paths are fetched together. The first ones stream out before the rest are looked up."""

Reply = TypeVar("Reply", Scored, Explained)


class BackendLink(Protocol):
    """The way to one backend. A `ConsilienceError` means that none of its methods answered."""

    async def scores(self, methods: Sequence[str], side: Side, query: int) -> list[Scored]: ...

    async def paths(
        self, methods: Sequence[str], side: Side, query: int, candidates: Ints, limit: int
    ) -> list[Explained]: ...


class Ensemble:
    """Holds names and the manifest, and nothing that changes between requests."""

    def __init__(self, bundle: Bundle, backends: Mapping[str, BackendLink]) -> None:
        self._catalog = bundle.catalog
        self._digest = bundle.digest
        self._entries = bundle.manifest.methods
        self._backends = backends

    async def rank(self, side: Side, name: str, settings: RankSettings) -> AsyncIterator[Header | Candidate]:
        methods = choose_methods(settings.methods, list(self._entries))
        query = self._catalog.names[side].find(name)
        replies = await self._fan_out(methods, Scored, lambda link, own: link.scores(own, side, query))
        scores = {reply.status.method: reply.scores for reply in replies if reply.scores is not None}
        statuses = tuple(reply.status for reply in replies)
        if (failed := _failed(statuses)) and (settings.strict or not scores):
            raise _unavailable(failed)
        node, axis = self._catalog.axis(side)[query], self._catalog.axis(side.other)
        yield Header(node, self._digest, settings.policy, settings.top, settings.k, settings.absent_rank, statuses)

        known = self._catalog.known(side, np.array([query]))[0]
        fused = fuse(scores, known, settings)
        explainers = [method for method in methods if self._entries[method].explains and settings.paths]
        missing = [status.method for status in failed if status.method in explainers]
        for chosen in batches(best_first(fused.score, axis.id_order, settings.top), EVIDENCE_BATCH):
            asked = [method for method in explainers if method in scores and method not in missing]
            paths, failed = await self._evidence(asked, side, query, chosen, settings)
            missing += [status.method for status in failed]
            for at, own_paths in zip(chosen.tolist(), paths, strict=True):
                method_ranks = {method: float(ranks[at]) for method, ranks in sorted(fused.method_ranks.items())}
                yield Candidate(
                    node=axis[at],
                    rank=float(fused.rank[at]),
                    score=float(fused.score[at]),
                    mean_rank=float(fused.mean_rank[at]),
                    known=bool(known[at]),
                    method_ranks={method: rank for method, rank in method_ranks.items() if not np.isnan(rank)},
                    paths=own_paths,
                    paths_missing=tuple(missing),
                )

    async def explain(self, named: Sequence[tuple[str, str]], settings: ExplainSettings) -> AsyncIterator[Explanation]:
        check_range("the number of pairs", len(named), 1, MAX_PAIRS)
        catalog = self._catalog
        methods = [m for m in choose_methods(settings.methods, list(self._entries)) if self._entries[m].explains]
        if not methods:
            raise InvalidInputError("methods: only path methods give paths, and none is among those asked or trained")
        found = [(catalog.names[Side.DRUG].find(drug), catalog.names[Side.DISEASE].find(ill)) for drug, ill in named]
        pairs = Pairs(*np.array(found).T)
        side = pairs.cheaper_side()
        queries, candidates = pairs.on(side), pairs.on(side.other)
        ready: dict[int, tuple[tuple[Path, ...], list[MethodStatus]]] = {}
        for row, (drug, disease) in enumerate(found):
            if row not in ready:
                rows = row + np.flatnonzero(queries[row:] == queries[row])[:EVIDENCE_BATCH]
                lists, failed = await self._evidence(methods, side, int(queries[row]), candidates[rows], settings)
                if len(failed) == len(methods):
                    raise _unavailable(failed)
                ready |= {at: (paths, failed) for at, paths in zip(rows.tolist(), lists, strict=True)}
            paths, failed = ready.pop(row)
            known = disease in catalog.answers[Side.DRUG].row(drug)
            missing = tuple(status.method for status in failed)
            yield Explanation(catalog.drugs[drug], catalog.diseases[disease], known, paths, missing)

    async def _evidence(
        self, methods: list[str], side: Side, query: int, candidates: Ints, settings: RankSettings | ExplainSettings
    ) -> tuple[list[tuple[Path, ...]], list[MethodStatus]]:
        """Each candidate's paths, and the methods that failed to give theirs."""
        replies = await self._fan_out(
            methods, Explained, lambda link, own: link.paths(own, side, query, candidates, settings.paths)
        )
        if (failed := _failed([reply.status for reply in replies])) and settings.strict:
            raise _unavailable(failed)
        lists = [reply.paths for reply in replies if reply.paths]
        return [merge_paths((paths[at] for paths in lists), settings.paths) for at in range(len(candidates))], failed

    async def _fan_out(
        self, methods: list[str], reply: type[Reply], ask: Callable[[BackendLink, list[str]], Awaitable[list[Reply]]]
    ) -> list[Reply]:
        """Ask every backend at once. Replies come in the order of `methods`, whoever answers first."""
        by_backend: dict[str, list[str]] = {}
        for method in methods:
            by_backend.setdefault(self._entries[method].backend, []).append(method)

        async def call(backend: str, own: list[str]) -> list[Reply]:
            try:
                return await ask(self._backends[backend], own)
            except ConsilienceError as error:
                return [reply(MethodStatus(method, State.FAILED, str(error))) for method in own]

        answered = await asyncio.gather(*(call(backend, own) for backend, own in by_backend.items()))
        by_method = {own.status.method: own for replies in answered for own in replies}
        return [by_method[method] for method in methods]


def _failed(statuses: Sequence[MethodStatus]) -> list[MethodStatus]:
    return [status for status in statuses if status.state is State.FAILED]


def _unavailable(failed: Sequence[MethodStatus]) -> UnavailableError:
    return UnavailableError(f"no answer from {describe_statuses(failed)}")
