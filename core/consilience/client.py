"""Typed clients of the ensemble. They need only grpcio and protobuf, and raise the errors of `consilience.errors`."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self, Unpack

import grpc

from consilience.addresses import DEFAULT_PORT, LOOPBACK, join
from consilience.answers import Candidate, Explanation, Header, Match, Ranking, Side
from consilience.credentials import Credentials
from consilience.requests import ExplainOptions, RankOptions, chunks
from consilience.rpc import convert
from consilience.rpc.channels import open_channel
from consilience.rpc.status import from_status
from consilience.source import Source
from consilience.v1 import ensemble_pb2 as pb
from consilience.v1.ensemble_pb2_grpc import EnsembleServiceStub

DEFAULT_ADDRESS = join(LOOPBACK, DEFAULT_PORT)
DEFAULT_TIMEOUT = 120.0


class _Calls:
    """How calls start and fail, which is the same with and without asyncio."""

    def __init__(self, kind: Any, address: str, timeout: float, credentials: Credentials | None) -> None:
        credentials = credentials or Credentials.from_environment()
        (self._channel, metadata), self._plain = open_channel(kind, address, credentials), not credentials.encrypted
        self._stub, self._address = EnsembleServiceStub(self._channel), address
        self._each = {"timeout": timeout, "metadata": metadata}

    def _rank(self, side: Side, name: str, options: RankOptions) -> Any:
        rpc, message = {
            Side.DRUG: (self._stub.RankDiseases, pb.RankDiseasesRequest),
            Side.DISEASE: (self._stub.RankDrugs, pb.RankDrugsRequest),
        }[side]
        return rpc(convert.build_request(message, {str(side): name, **options}), **self._each)

    def _rank_batch(self, side: Side, names: Iterable[str], options: RankOptions) -> Iterator[Any]:
        settings = convert.build_request(pb.RankDiseasesRequest, dict(options))
        for chunk in chunks([names] if isinstance(names, str) else names):
            request = convert.build_request(pb.RankBatchRequest, {f"{side}s": chunk, "settings": settings})
            yield self._stub.RankBatch(request, **self._each)

    def _search(self, text: str, side: Side | None, top: int) -> Any:
        return convert.build_request(pb.SearchRequest, {"text": text, "side": side, "top": top})

    def _explain(self, pairs: Iterable[tuple[str, str]], options: ExplainOptions) -> Iterator[Any]:
        for chunk in chunks(pairs):
            listed = [{"drug": drug, "disease": disease} for drug, disease in chunk]
            request = convert.build_request(pb.ExplainRequest, {"pairs": listed, **options})
            yield self._stub.Explain(request, **self._each)

    @contextmanager
    def _reading(self, call: Any) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            raise from_status(error, f"the server at {self._address}", self._plain) from error
        finally:
            call.cancel()


def _item(response: Any) -> Header | Candidate:
    if response.HasField("header"):
        return convert.read_header(response.header)
    return convert.read_candidate(response.candidate)


class Client(_Calls, Source):
    """A blocking client; safe to share between threads. `timeout` bounds each call, in seconds.

    Without `credentials`, those in the environment are used.
    """

    def __init__(
        self, address: str = DEFAULT_ADDRESS, timeout: float = DEFAULT_TIMEOUT, credentials: Credentials | None = None
    ) -> None:
        super().__init__(grpc, address, timeout, credentials)

    def stream(self, side: Side, name: str, **options: Unpack[RankOptions]) -> Iterator[Header | Candidate]:
        with self._reading(call := self._rank(side, name, options)):
            yield from map(_item, call)

    def stream_batch(
        self, side: Side, names: Iterable[str], **options: Unpack[RankOptions]
    ) -> Iterator[Header | Candidate]:
        for call in self._rank_batch(side, names, options):
            with self._reading(call):
                yield from map(_item, call)

    def search(self, text: str, side: Side | None = None, top: int = 10) -> tuple[Match, ...]:
        with self._reading(call := self._stub.Search.future(self._search(text, side, top), **self._each)):
            return tuple(map(convert.read_match, call.result().matches))

    def explain_pairs(
        self, pairs: Iterable[tuple[str, str]], **options: Unpack[ExplainOptions]
    ) -> Iterator[Explanation]:
        for call in self._explain(pairs, options):
            with self._reading(call):
                yield from map(convert.read_explanation, call)

    def close(self) -> None:
        self._channel.close()


class AsyncClient(_Calls):
    """`Client` for asyncio. Create it inside the loop that will use it."""

    def __init__(
        self, address: str = DEFAULT_ADDRESS, timeout: float = DEFAULT_TIMEOUT, credentials: Credentials | None = None
    ) -> None:
        super().__init__(grpc.aio, address, timeout, credentials)

    async def rank_diseases(self, drug: str, **options: Unpack[RankOptions]) -> Ranking:
        return Ranking.collect([item async for item in self.stream(Side.DRUG, drug, **options)])

    async def rank_drugs(self, disease: str, **options: Unpack[RankOptions]) -> Ranking:
        return Ranking.collect([item async for item in self.stream(Side.DISEASE, disease, **options)])

    async def stream(self, side: Side, name: str, **options: Unpack[RankOptions]) -> AsyncIterator[Header | Candidate]:
        with self._reading(call := self._rank(side, name, options)):
            async for response in call:
                yield _item(response)

    async def rank_batch(self, side: Side, names: Iterable[str], **options: Unpack[RankOptions]) -> list[Ranking]:
        return list(Ranking.each([item async for item in self.stream_batch(side, names, **options)]))

    async def stream_batch(
        self, side: Side, names: Iterable[str], **options: Unpack[RankOptions]
    ) -> AsyncIterator[Header | Candidate]:
        for call in self._rank_batch(side, names, options):
            with self._reading(call):
                async for response in call:
                    yield _item(response)

    async def search(self, text: str, side: Side | None = None, top: int = 10) -> tuple[Match, ...]:
        with self._reading(call := self._stub.Search(self._search(text, side, top), **self._each)):
            return tuple(map(convert.read_match, (await call).matches))

    async def explain(self, drug: str, disease: str, **options: Unpack[ExplainOptions]) -> Explanation:
        [explanation] = [item async for item in self.explain_pairs([(drug, disease)], **options)]
        return explanation

    async def explain_pairs(
        self, pairs: Iterable[tuple[str, str]], **options: Unpack[ExplainOptions]
    ) -> AsyncIterator[Explanation]:
        for call in self._explain(pairs, options):
            with self._reading(call):
                async for response in call:
                    yield convert.read_explanation(response)

    async def close(self) -> None:
        await self._channel.close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
