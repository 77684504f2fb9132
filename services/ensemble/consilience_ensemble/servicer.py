"""The ensemble's gRPC face."""

import time
from typing import Any

from consilience.answers import Header, Side
from consilience.requests import ExplainSettings, RankSettings
from consilience.rpc import convert
from consilience.rpc.calls import METHOD_ANSWERS, CallContext, handling
from consilience.v1 import ensemble_pb2 as pb
from consilience.v1 import ensemble_pb2_grpc
from consilience_ensemble.ensemble import Ensemble
from consilience_ensemble.remote import deadline


class EnsembleServicer(ensemble_pb2_grpc.EnsembleServiceServicer):
    def __init__(self, ensemble: Ensemble) -> None:
        self._ensemble = ensemble

    async def RankDiseases(self, request: pb.RankDiseasesRequest, context: CallContext) -> None:
        async with handling("RankDiseases", context):
            await self._rank(Side.DRUG, request, pb.RankDiseasesResponse, context)

    async def RankDrugs(self, request: pb.RankDrugsRequest, context: CallContext) -> None:
        async with handling("RankDrugs", context):
            await self._rank(Side.DISEASE, request, pb.RankDrugsResponse, context)

    async def Explain(self, request: pb.ExplainRequest, context: CallContext) -> None:
        async with handling("Explain", context):
            _note_deadline(context)
            settings = ExplainSettings(**convert.read_options(request, "pairs"))
            pairs = [(pair.drug, pair.disease) for pair in request.pairs]
            async for explanation in self._ensemble.explain(pairs, settings):
                await context.write(pb.ExplainResponse(**convert.explanation_fields(explanation)))

    async def _rank(self, side: Side, request: Any, response: Any, context: CallContext) -> None:
        _note_deadline(context)
        settings = RankSettings(**convert.read_options(request, side))
        async for item in self._ensemble.rank(side, getattr(request, side), settings):
            if isinstance(item, Header):
                for status in item.methods:
                    METHOD_ANSWERS.labels(status.method, status.state).inc()
                await context.write(response(header=convert.header_fields(item)))
            else:
                await context.write(response(candidate=convert.candidate_fields(item)))


def _note_deadline(context: CallContext) -> None:
    remaining: float | None = context.time_remaining()
    deadline.set(float("inf") if remaining is None else time.monotonic() + remaining)
