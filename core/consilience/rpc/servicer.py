"""The one servicer of all backends."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from prometheus_client import Histogram

from consilience.answers import Side
from consilience.backend import Backend, Cut, Scored
from consilience.errors import InvalidInputError
from consilience.metapaths.filters import PathFilter
from consilience.metapaths.trails import Describer
from consilience.ranks import best_first, ranks
from consilience.requests import MAX_PAIRS, MAX_TOP, ExplainSettings, check_range, choose_methods
from consilience.rpc import convert
from consilience.rpc.admission import Gate, in_thread
from consilience.rpc.batching import Batcher
from consilience.rpc.calls import BUCKETS, METHOD_ANSWERS, CallContext, handling
from consilience.rpc.trails import trails_fields
from consilience.v1 import ranker_pb2 as pb
from consilience.v1 import ranker_pb2_grpc

DEFAULT_TOP = 100

METHOD_SECONDS = Histogram("consilience_method_seconds", "Time in one method.", ["method", "work"], buckets=BUCKETS)


class _Asked(NamedTuple):
    """What requests must share to be answered together."""

    side: Side
    methods: tuple[str, ...]
    cut: Cut | None


class RankerServicer(ranker_pb2_grpc.RankerServiceServicer):
    """Computes in threads, so that health checks are answered meanwhile."""

    def __init__(self, backend: Backend, gate: Gate) -> None:
        self._backend, self._gate = backend, gate
        self._catalog, self._describer = backend.catalog, Describer(backend.catalog)
        self._batcher = Batcher[_Asked, list[convert.Fields]](self._rankings)

    async def RankDiseases(
        self, request: pb.RankerServiceRankDiseasesRequest, context: CallContext
    ) -> pb.RankerServiceRankDiseasesResponse:
        async with handling("RankDiseases", context), self._gate.place():
            return pb.RankerServiceRankDiseasesResponse(**await self._rank(Side.DRUG, request.drug, request))

    async def RankDrugs(
        self, request: pb.RankerServiceRankDrugsRequest, context: CallContext
    ) -> pb.RankerServiceRankDrugsResponse:
        async with handling("RankDrugs", context), self._gate.place():
            return pb.RankerServiceRankDrugsResponse(**await self._rank(Side.DISEASE, request.disease, request))

    async def Explain(
        self, request: pb.RankerServiceExplainRequest, context: CallContext
    ) -> pb.RankerServiceExplainResponse:
        async with handling("Explain", context), self._gate.place(), self._gate.turn():
            return pb.RankerServiceExplainResponse(**await in_thread(partial(self._explain, request)))

    async def Check(self, request: pb.RankerServiceCheckRequest, context: CallContext) -> pb.RankerServiceCheckResponse:
        async with handling("Check", context):
            self._backend.require_digest(request.bundle)
            return pb.RankerServiceCheckResponse(bundle=self._backend.digest)

    async def _rank(self, side: Side, name: str, request: Any) -> convert.Fields:
        self._backend.require_digest(request.bundle)
        top = request.top if request.HasField("top") else DEFAULT_TOP
        check_range("top", top, 1, MAX_TOP)
        methods = tuple(choose_methods(request.methods, self._backend.methods))
        query = self._catalog.names[side].find(name)
        asked = _Asked(side, methods, None if request.packed else Cut(top, request.include_known))
        if self._backend.on_device:
            rankings = await self._batcher.ask(asked, query)
        else:
            async with self._gate.turn():
                [rankings] = await self._rankings(asked, [query])
        node = convert.node_fields(self._catalog.axis(side)[query])
        return {"query": node, "bundle": self._backend.digest, "rankings": rankings}

    async def _rankings(self, asked: _Asked, queries: list[int]) -> list[list[convert.Fields]]:
        """Queries by methods."""

        def compute() -> list[list[convert.Fields]]:
            scored = []
            for method in asked.methods:
                with METHOD_SECONDS.labels(method, "rank").time():
                    scored.append(self._backend.score_many(method, asked.side, np.array(queries), asked.cut))
            return [[self._ranking(asked, query, own[row]) for own in scored] for row, query in enumerate(queries)]

        return await in_thread(compute)

    def _ranking(self, asked: _Asked, query: int, scored: Scored) -> convert.Fields:
        METHOD_ANSWERS.labels(scored.status.method, scored.status.state).inc()
        ranking: convert.Fields = {"status": convert.status_fields(scored.status)}
        if (scores := scored.scores) is None:
            return ranking
        if not asked.cut:
            return ranking | {"packed_scores": scores.astype("<f4").tobytes()}
        axis, known = self._catalog.axis(asked.side.other), self._catalog.answers[asked.side].row(query)
        listed = np.flatnonzero(~np.isnan(scores))
        ranked = dict(zip(listed.tolist(), ranks(scores[listed]).tolist(), strict=True)) if len(listed) else {}
        return ranking | {
            "top": [
                {"node": convert.node_fields(axis[at]), "rank": ranked[at], "score": scores[at], "known": at in known}
                for at in best_first(scores, axis.id_order, asked.cut.top).tolist()
            ]
        }

    def _explain(self, request: pb.RankerServiceExplainRequest) -> convert.Fields:
        self._backend.require_digest(request.bundle)
        if not (asked := request.WhichOneof("query")):
            raise InvalidInputError("give a drug or a disease")
        side = Side(asked)
        settings = ExplainSettings(**convert.read_options(request, asked, "candidates", "bundle", "packed"))
        check_range("the number of candidates", len(request.candidates), 1, MAX_PAIRS)
        query = self._catalog.names[side].find(getattr(request, asked))
        candidates = np.array([self._catalog.names[side.other].find(name) for name in request.candidates])
        wanted, evidence = PathFilter.of(self._catalog, settings), []
        for method in choose_methods(settings.methods, self._backend.methods):
            with METHOD_SECONDS.labels(method, "explain").time():
                explained = self._backend.explain(method, side, query, candidates, wanted)
            lists = [
                {"trails": trails_fields(trails)}
                if request.packed
                else {"paths": convert.paths_fields(self._describer.path(own, [method]) for own in trails)}
                for trails in explained.paths
            ]
            evidence.append({"status": convert.status_fields(explained.status), "candidates": lists})
        return {"bundle": self._backend.digest, "evidence": evidence}
