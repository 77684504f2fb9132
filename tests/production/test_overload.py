import asyncio
import time
from collections import Counter

import grpc
import numpy as np
import psutil
import pytest

from consilience.client import AsyncClient, Client
from consilience.errors import ConsilienceError, OverloadedError
from consilience.patience import Caller, caller, checkpoint
from consilience.rpc.admission import Gate, in_thread
from consilience.v1 import ensemble_pb2, ensemble_pb2_grpc
from tests.production.pods import SERVICES, Cluster, eventually
from tests.serving import serve

DEADLINE = 5


def drugs(local):
    return local.bundle.catalog.drugs.table["id"].to_pylist()


@pytest.mark.alone
def test_at_ten_times_capacity_what_is_admitted_meets_its_deadline(cluster, local, soak):
    names = drugs(local)

    async def ask(client, number):
        try:
            ranking = await client.rank_diseases(names[number % len(names)])
        except ConsilienceError as error:
            return "shed" if isinstance(error, OverloadedError) else str(error)
        return "partial" if ranking.header.missing or ranking.candidates[0].paths_missing else "whole"

    async def flood():
        async with AsyncClient(cluster.address, 60, cluster.credentials) as client:
            await ask(client, 0)
            started = time.monotonic()
            assert set(await asyncio.gather(*(ask(client, number) for number in range(80)))) == {"whole"}
        rate = 10 * 80 / (time.monotonic() - started)
        async with AsyncClient(cluster.address, DEADLINE, cluster.credentials) as client:
            started, calls = time.monotonic(), []
            for number in range(round(rate * (60 if soak else 3))):
                await asyncio.sleep(started + number / rate - time.monotonic())
                calls.append(asyncio.create_task(ask(client, number)))
            print(
                f"offered {len(calls) / (time.monotonic() - started):.0f} a second, for a capacity of {rate / 10:.0f}"
            )
            return Counter(await asyncio.gather(*calls))

    print(outcomes := asyncio.run(flood()))
    assert set(outcomes) == {"whole", "shed"}
    assert outcomes["shed"] > outcomes["whole"] > 20


def test_memory_stays_flat(bundle, local, soak, tmp_path):
    """One request in twenty was never made before, and the caches are small enough to be full from early on."""
    names, total = drugs(local), 100_000 if soak else 1000

    async def ask(numbers):
        async def one_caller():
            for number in waiting:
                novel = {"k": 100 + number} if number % 20 == 0 else {}
                ranking = await client.rank_diseases(
                    names[number // 20 % len(names) if novel else number % 5], top=3, **novel
                )
                assert not ranking.header.missing

        waiting = iter(numbers)
        async with AsyncClient(cluster.address, 60, cluster.credentials) as client:
            await asyncio.gather(*(one_caller() for _ in range(8)))

    def megabytes(service):
        process = psutil.Process(cluster.running(service)[0].process.pid)
        return sum(own.memory_full_info().uss for own in (process, *process.children(recursive=True))) / 1e6

    with Cluster(
        tmp_path, "overlays/cpu", {"blue": bundle}, cache_bytes=1 << 20, redis_url="", log_level="WARNING"
    ) as cluster:
        cluster.start_suite()
        sizes = []
        for numbers in np.array_split(np.arange(total), 5):
            asyncio.run(ask(numbers.tolist()))
            sizes.append([round(megabytes(service)) for service in SERVICES])
    print(dict(zip(SERVICES, zip(*sizes, strict=True), strict=True)))
    assert (np.array(sizes[-1]) < 1.05 * np.array(sizes[1]) + 10).all()


def test_a_caller_who_does_not_read_stops_its_own_work_and_nobody_elses(bundle, local, monkeypatch):
    monkeypatch.setenv("CONSILIENCE_CONCURRENCY", "1")
    request = ensemble_pb2.RankBatchRequest(drugs=drugs(local) * 11, settings={"top": 50, "paths": 50})
    with serve(bundle, "--port", 0) as suite:
        ensemble = psutil.Process(suite.services["ensemble"].pid)
        with grpc.insecure_channel(suite.services["ensemble"].address, [("grpc.http2.bdp_probe", 0)]) as channel:
            call = ensemble_pb2_grpc.EnsembleServiceStub(channel).RankBatch(request)
            assert next(call).header.top == 50
            eventually(lambda: ensemble.cpu_percent(1) < 3)
            assert suite.scrape("ensemble", "method_answers_total", 'method="cbr",state="ranked"') < 20
            with Client(suite.services["ensemble"].address, timeout=20) as other:
                assert other.rank_diseases("aspirin") == local.rank_diseases("aspirin")
            assert sum(next(call).HasField("header") for _ in range(102)) >= 2
            call.cancel()
        eventually(lambda: suite.scrape("ensemble", "requests_in_flight") == 0)


def test_a_full_queue_and_a_hopeless_wait_are_refused_and_a_thread_stops_when_its_caller_leaves():
    def endless():
        try:
            while True:
                checkpoint()
                time.sleep(0.001)
        finally:
            ended.append(True)

    async def call(gate, seconds, work):
        caller.set(Caller(deadline=time.monotonic() + seconds))
        async with gate.place(), gate.turn():
            return await in_thread(work)

    async def scenario():
        gate = Gate(running=1, queue=1)
        running = asyncio.create_task(call(gate, 600, endless))
        await asyncio.sleep(0.05)
        with pytest.raises(OverloadedError, match="in time"):
            await call(gate, 0.1, list)
        queued = asyncio.create_task(call(gate, 600, lambda: list(ended)))
        await asyncio.sleep(0)
        with pytest.raises(OverloadedError, match="queue is full"):
            await call(gate, 600, list)
        running.cancel()
        assert await queued == [True]

    ended = []
    asyncio.run(scenario())
