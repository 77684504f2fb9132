"""Answering a request: fan out, fuse, fetch the evidence. The same code runs behind gRPC and on a local bundle."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from importlib import import_module
from itertools import islice
from math import isnan
from typing import NamedTuple

import numpy as np

from consilience.answers import Candidate, Explanation, Flag, Header, MethodStatus, Node, Path, Side, State
from consilience.arrays import Bools, Ints, batches
from consilience.bundle.reader import Bundle
from consilience.errors import InvalidInputError
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.trails import Describer
from consilience.ranks import best_first
from consilience.requests import MAX_PAIRS, ExplainSettings, RankSettings, check_range, choose_methods
from consilience_ensemble.evidence import choose_paths
from consilience_ensemble.fanout import BackendLink, FanOut, failures, unavailable
from consilience_ensemble.flags import GraphFlags, ListFlags
from consilience_ensemble.fusion import Details, Fusion
from consilience_ensemble.stack import STACK
from consilience_ensemble.surprise import NULL, Surprise, Tested

EVIDENCE_BATCH = 25
"""Candidates whose paths are fetched together. The first ones stream out before the rest are looked up."""

QUERIES_AHEAD = 3
"""In a batch, so many queries are under way at once."""
MOST_AHEAD = 2000
"""Candidates and paths."""


class _Request(NamedTuple):
    """What the settings' names mean in this bundle. It is worked out before anything is sent."""

    methods: list[str]
    wanted: PathFilter
    lists: ListFlags


class Ensemble:
    """Holds names, the manifest, the stack and what flags need, and nothing that changes between requests."""

    def __init__(self, bundle: Bundle, backends: Mapping[str, BackendLink]) -> None:
        self.catalog = bundle.catalog
        self.fusion = Fusion(bundle.catalog, bundle.manifest.methods, bundle.part(STACK))
        self._digest = bundle.digest
        self._entries = bundle.manifest.methods
        self._backends = FanOut(self._entries, backends)
        self._graph_flags = GraphFlags(bundle)
        self._surprise = Surprise(bundle.part(NULL)) if bundle.has_part(NULL) else None
        self._mechanistic = {name for name, entry in self._entries.items() if entry.mechanistic}
        self._describer = Describer(self.catalog)

    def warm_up(self) -> None:
        """Build what the first request would otherwise wait for."""
        self.catalog.warm_up()
        list(self._graph_flags.of(0, 0, False))
        import_module("scipy.special")

    async def rank(
        self, side: Side, names: Sequence[str], settings: RankSettings
    ) -> AsyncGenerator[Header | Candidate]:
        """For each name in turn, a header and then its candidates."""
        check_range(f"the number of {side}s", len(names), 1, MAX_PAIRS)
        request, barred = self._request(self.fusion.methods(settings), settings), self._barred(side.other, settings)
        queries = self.catalog.names[side].find_all(names)
        first, *later = (self._rank(side, query, settings, request, barred) for query in queries)

        async def whole(items: AsyncIterator[Header | Candidate]) -> list[Header | Candidate]:
            return [item async for item in items]

        waiting = (asyncio.create_task(whole(items)) for items in later)
        # An answer that is worked out ahead waits in memory for its reader, so only small ones are.
        small = settings.top * (1 + settings.paths) <= MOST_AHEAD
        running = deque(islice(waiting, (QUERIES_AHEAD - 1) * small))
        try:
            for items in (first,) if small else (first, *later):
                async for item in items:
                    yield item
            while running:
                running.extend(islice(waiting, 1))
                for item in await running.popleft():
                    yield item
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def explain(self, named: Sequence[tuple[str, str]], settings: ExplainSettings) -> AsyncGenerator[Explanation]:
        check_range("the number of pairs", len(named), 1, MAX_PAIRS)
        catalog = self.catalog
        methods = [m for m in choose_methods(settings.methods, list(self._entries)) if self._entries[m].explains]
        if not methods:
            raise InvalidInputError("methods: only path methods give paths, and none is among those asked or trained")
        request, pairs = self._request(methods, settings), catalog.pairs(named)
        side = pairs.cheaper_side()
        queries, candidates = pairs.on(side), pairs.on(side.other)
        ready: dict[int, tuple[tuple[Path, ...], list[MethodStatus]]] = {}
        for row, (drug, disease) in enumerate(pairs):
            if row not in ready:
                rows = row + np.flatnonzero(queries[row:] == queries[row])[:EVIDENCE_BATCH]
                lists, failed = await self._evidence(request, side, int(queries[row]), candidates[rows], settings)
                if len(failed) == len(methods):
                    raise unavailable(failed)
                ready |= {at: (paths, failed) for at, paths in zip(rows.tolist(), lists, strict=True)}
            paths, failed = ready.pop(row)
            known = disease in catalog.answers[Side.DRUG].row(drug)
            missing, flags = tuple(status.method for status in failed), self._flags(request, drug, disease, known)
            ends = catalog.drugs[drug], catalog.diseases[disease]
            yield Explanation(*ends, known, paths, missing, flags, request.lists.unmatched, self._digest)

    def _request(self, methods: list[str], settings: ExplainSettings | RankSettings) -> _Request:
        return _Request(methods, PathFilter.of(self.catalog, settings), ListFlags(self.catalog, settings.flags))

    def _barred(self, side: Side, settings: RankSettings) -> Bools:
        """The candidates that the request leaves out."""
        barred = np.full(len(self.catalog.axis(side)), bool(settings.only))
        barred[self.catalog.names[side].find_all(settings.only, "only")] = False
        barred[self.catalog.names[side].find_all(settings.exclude, "exclude")] = True
        return barred

    async def _rank(
        self, side: Side, query: int, settings: RankSettings, request: _Request, barred: Bools
    ) -> AsyncIterator[Header | Candidate]:
        replies, axis = await self._backends.scores(request.methods, side, query), self.catalog.axis(side.other)
        unreached = np.full(len(axis), np.nan, np.float32)
        scores = {
            reply.status.method: (unreached if reply.scores is None else reply.scores)[None]
            for reply in replies
            if reply.status.state is not State.FAILED
        }
        fused = self.fusion.fuse(side, np.array([query]), scores, settings, barred)
        best = best_first(fused.score[0], axis.id_order, settings.top)
        details = fused.details(best)
        statuses = tuple(_status(reply.status, details) for reply in replies)
        ranked = [status.method for status in statuses if status.state is State.RANKED]
        if (failed := failures(replies)) and (settings.strict or not ranked):
            raise unavailable(failed)
        yield Header(
            query=self.catalog.axis(side)[query],
            side=side,
            bundle=self._digest,
            methods=statuses,
            held_out_fraction=self.fusion.held_out_fraction,
            weights=dict(fused.weights),
            penalty=settings.absent_rank,
            unmatched_flags=request.lists.unmatched,
            **{name: getattr(settings, name) for name in Header.ECHOED},
        )

        explainers = [method for method in request.methods if self._entries[method].explains and settings.paths]
        missing = [status.method for status in failed if status.method in explainers]
        for rows in batches(np.arange(len(best)), EVIDENCE_BATCH):
            asked = request._replace(methods=[own for own in explainers if own in ranked and own not in missing])
            paths, failed = await self._evidence(asked, side, query, best[rows], settings)
            missing += [status.method for status in failed]
            for row, at, own_paths in zip(rows.tolist(), best[rows].tolist(), paths, strict=True):
                flags = self._flags(request, *side.pair(query, at), bool(fused.known[0, at]))
                yield _candidate(details, row, axis[at], own_paths, tuple(missing), flags)

    def _flags(self, request: _Request, drug: int, disease: int, known: bool) -> tuple[Flag, ...]:
        return (*self._graph_flags.of(drug, disease, known), *request.lists.of(drug, disease))

    async def _evidence(
        self, request: _Request, side: Side, query: int, candidates: Ints, settings: RankSettings | ExplainSettings
    ) -> tuple[list[tuple[Path, ...]], list[MethodStatus]]:
        """Each candidate's paths, and the methods that failed to give theirs."""
        replies = await self._backends.paths(request.methods, side, query, candidates, request.wanted)
        if (failed := failures(replies)) and settings.strict:
            raise unavailable(failed)
        chosen = [
            choose_paths(
                {reply.status.method: reply.paths[place] for reply in replies if reply.paths},
                self._mechanistic,
                self._describer.shape,
                settings,
            )
            for place in range(len(candidates))
        ]
        tested = [
            Tested(self._describer.shape(own.trail.route[0]).code, *side.pair(query, candidate), own.trail.dwpc)
            for candidate, paths in zip(candidates.tolist(), chosen, strict=True)
            for own in paths
        ]
        p_values = iter(self._surprise.p_values(tested) if self._surprise else [None] * len(tested))
        describe = self._describer.path
        return [
            tuple(describe(own.trail, own.methods, own.shares, next(p_values), own.folded) for own in paths)
            for paths in chosen
        ], failed


def _status(status: MethodStatus, details: Details) -> MethodStatus:
    if status.state is State.RANKED and not details.voting[status.method][0]:
        return MethodStatus(status.method, State.ABSTAINED, "reaches only known indications or excluded candidates")
    return status


def _candidate(
    details: Details, at: int, node: Node, paths: tuple[Path, ...], missing: tuple[str, ...], flags: tuple[Flag, ...]
) -> Candidate:
    method_ranks = {method: float(ranks[0, at]) for method, ranks in sorted(details.method_ranks.items())}
    reliability = float(details.reliability[0, at])
    return Candidate(
        node=node,
        rank=float(details.rank[0, at]),
        score=float(details.score[0, at]),
        reliability=None if isnan(reliability) else reliability,
        mean_rank=float(details.mean_rank[0, at]),
        known=bool(details.known[0, at]),
        method_ranks={method: rank for method, rank in method_ranks.items() if not isnan(rank)},
        paths=paths,
        paths_missing=missing,
        flags=flags,
    )
