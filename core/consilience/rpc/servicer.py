"""The one servicer of all backends."""

import asyncio
from typing import Any

import numpy as np

from consilience.answers import Side
from consilience.arrays import Floats
from consilience.backend import Backend
from consilience.errors import InvalidInputError
from consilience.metapaths.filters import PathFilter
from consilience.ranking import best_first, ranks
from consilience.requests import MAX_PAIRS, MAX_TOP, ExplainSettings, check_range, choose_methods
from consilience.rpc import convert
from consilience.rpc.calls import METHOD_ANSWERS, CallContext, handling
from consilience.v1 import ranker_pb2 as pb
from consilience.v1 import ranker_pb2_grpc

DEFAULT_TOP = 100


class RankerServicer(ranker_pb2_grpc.RankerServiceServicer):
    """Computes in threads, so that health checks are answered meanwhile."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._catalog = backend.catalog

    async def RankDiseases(
        self, request: pb.RankerServiceRankDiseasesRequest, context: CallContext
    ) -> pb.RankerServiceRankDiseasesResponse:
        async with handling("RankDiseases", context):
            fields = await asyncio.to_thread(self._rank, Side.DRUG, request.drug, request)
            return pb.RankerServiceRankDiseasesResponse(**fields)

    async def RankDrugs(
        self, request: pb.RankerServiceRankDrugsRequest, context: CallContext
    ) -> pb.RankerServiceRankDrugsResponse:
        async with handling("RankDrugs", context):
            fields = await asyncio.to_thread(self._rank, Side.DISEASE, request.disease, request)
            return pb.RankerServiceRankDrugsResponse(**fields)

    async def Explain(
        self, request: pb.RankerServiceExplainRequest, context: CallContext
    ) -> pb.RankerServiceExplainResponse:
        async with handling("Explain", context):
            return pb.RankerServiceExplainResponse(**await asyncio.to_thread(self._explain, request))

    def _rank(self, side: Side, name: str, request: Any) -> convert.Fields:
        self._backend.require_digest(request.bundle)
        top = request.top if request.HasField("top") else DEFAULT_TOP
        check_range("top", top, 1, MAX_TOP)
        methods = choose_methods(request.methods, self._backend.methods)
        query = self._catalog.names[side].find(name)
        rankings = []
        for method in methods:
            scored = self._backend.score(method, side, query)
            METHOD_ANSWERS.labels(method, scored.status.state).inc()
            ranking: convert.Fields = {"status": convert.status_fields(scored.status)}
            if scored.scores is not None and request.packed:
                ranking["packed_scores"] = scored.scores.astype("<f4").tobytes()
            elif scored.scores is not None:
                ranking["top"] = self._top(side, query, scored.scores, top, request.include_known)
            rankings.append(ranking)
        node = convert.node_fields(self._catalog.axis(side)[query])
        return {"query": node, "bundle": self._backend.digest, "rankings": rankings}

    def _top(self, side: Side, query: int, scores: Floats, top: int, include_known: bool) -> list[convert.Fields]:
        axis, known = self._catalog.axis(side.other), self._catalog.known(side, np.array([query]))[0]
        scores = scores if include_known else np.where(known, np.nan, scores)
        ranked = ranks(scores)
        return [
            {"node": convert.node_fields(axis[at]), "rank": ranked[at], "score": scores[at], "known": bool(known[at])}
            for at in best_first(scores, axis.id_order, top)
        ]

    def _explain(self, request: pb.RankerServiceExplainRequest) -> convert.Fields:
        self._backend.require_digest(request.bundle)
        if not (asked := request.WhichOneof("query")):
            raise InvalidInputError("give a drug or a disease")
        side = Side(asked)
        settings = ExplainSettings(**convert.read_options(request, asked, "candidates", "bundle"))
        check_range("the number of candidates", len(request.candidates), 1, MAX_PAIRS)
        query = self._catalog.names[side].find(getattr(request, asked))
        candidates = np.array([self._catalog.names[side.other].find(name) for name in request.candidates])
        wanted, evidence = PathFilter.of(self._catalog, settings), []
        for method in choose_methods(settings.methods, self._backend.methods):
            explained = self._backend.explain(method, side, query, candidates, wanted)
            lists = [{"paths": convert.paths_fields(paths)} for paths in explained.paths]
            evidence.append({"status": convert.status_fields(explained.status), "candidates": lists})
        return {"bundle": self._backend.digest, "evidence": evidence}
