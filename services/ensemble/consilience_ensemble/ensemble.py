"""Answering a request: fan out, fuse, fetch the evidence. The same code runs behind gRPC and on a local bundle."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from math import isnan
from typing import Protocol, TypeVar

import numpy as np

from consilience.answers import Candidate, Explanation, Header, MethodStatus, Node, Path, Side, State, describe_statuses
from consilience.arrays import Ints, batches
from consilience.backend import Explained, Scored
from consilience.bundle.reader import Bundle
from consilience.errors import ConsilienceError, InvalidInputError, UnavailableError
from consilience.ranking import best_first
from consilience.requests import MAX_PAIRS, ExplainSettings, RankSettings, check_range, choose_methods
from consilience_ensemble.evidence import merge_paths
from consilience_ensemble.fusion import Fused, Fusion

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
    """Holds names, the manifest and the stack, and nothing that changes between requests."""

    def __init__(self, bundle: Bundle, backends: Mapping[str, BackendLink]) -> None:
        self._catalog = bundle.catalog
        self._digest = bundle.digest
        self._entries = bundle.manifest.methods
        self._backends = backends
        self.fusion = Fusion(bundle)

    async def rank(self, side: Side, name: str, settings: RankSettings) -> AsyncIterator[Header | Candidate]:
        methods = self.fusion.methods(settings)
        query = self._catalog.names[side].find(name)
        replies = await self._fan_out(methods, Scored, lambda link, own: link.scores(own, side, query))
        node, axis = self._catalog.axis(side)[query], self._catalog.axis(side.other)
        unreached = np.full(len(axis), np.nan, np.float32)
        scores = {
            reply.status.method: (unreached if reply.scores is None else reply.scores)[None]
            for reply in replies
            if reply.status.state is not State.FAILED
        }
        fused = self.fusion.fuse(side, np.array([query]), scores, settings)
        statuses = tuple(_status(reply.status, fused) for reply in replies)
        ranked = [status.method for status in statuses if status.state is State.RANKED]
        if (failed := _failed(statuses)) and (settings.strict or not ranked):
            raise _unavailable(failed)
        echo = settings.policy, settings.top, settings.k, settings.absent_rank
        yield Header(node, self._digest, *echo, statuses, self.fusion.held_out_fraction, dict(fused.weights))

        explainers = [method for method in methods if self._entries[method].explains and settings.paths]
        missing = [status.method for status in failed if status.method in explainers]
        for chosen in batches(best_first(fused.score[0], axis.id_order, settings.top), EVIDENCE_BATCH):
            asked = [method for method in explainers if method in ranked and method not in missing]
            paths, failed = await self._evidence(asked, side, query, chosen, settings)
            missing += [status.method for status in failed]
            for at, own_paths in zip(chosen.tolist(), paths, strict=True):
                yield _candidate(fused, at, axis[at], own_paths, tuple(missing))

    async def explain(self, named: Sequence[tuple[str, str]], settings: ExplainSettings) -> AsyncIterator[Explanation]:
        check_range("the number of pairs", len(named), 1, MAX_PAIRS)
        catalog = self._catalog
        methods = [m for m in choose_methods(settings.methods, list(self._entries)) if self._entries[m].explains]
        if not methods:
            raise InvalidInputError("methods: only path methods give paths, and none is among those asked or trained")
        pairs = catalog.pairs(named)
        side = pairs.cheaper_side()
        queries, candidates = pairs.on(side), pairs.on(side.other)
        ready: dict[int, tuple[tuple[Path, ...], list[MethodStatus]]] = {}
        for row, (drug, disease) in enumerate(pairs):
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


def _status(status: MethodStatus, fused: Fused) -> MethodStatus:
    if status.state is State.RANKED and np.isnan(fused.method_ranks[status.method]).all():
        return MethodStatus(status.method, State.ABSTAINED, "reaches only known indications")
    return status


def _candidate(fused: Fused, at: int, node: Node, paths: tuple[Path, ...], missing: tuple[str, ...]) -> Candidate:
    method_ranks = {method: float(ranks[0, at]) for method, ranks in sorted(fused.method_ranks.items())}
    reliability = float(fused.reliability[0, at])
    return Candidate(
        node=node,
        rank=float(fused.rank[0, at]),
        score=float(fused.score[0, at]),
        reliability=None if isnan(reliability) else reliability,
        mean_rank=float(fused.mean_rank[0, at]),
        known=bool(fused.known[0, at]),
        method_ranks={method: rank for method, rank in method_ranks.items() if not isnan(rank)},
        paths=paths,
        paths_missing=missing,
    )


def _failed(statuses: Sequence[MethodStatus]) -> list[MethodStatus]:
    return [status for status in statuses if status.state is State.FAILED]


def _unavailable(failed: Sequence[MethodStatus]) -> UnavailableError:
    return UnavailableError(f"no answer from {describe_statuses(failed)}")
