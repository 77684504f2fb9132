import asyncio
import json
import shutil
import subprocess
import sys
import urllib.request

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from consilience.answers import Candidate, Header, Policy, Side
from consilience.bundle.reader import Bundle
from consilience.client import AsyncClient
from consilience.errors import BundleError, InvalidInputError, NotFoundError
from consilience.metapaths.filters import PathFilter
from consilience.rpc.settings import ServiceSettings
from consilience.v1 import ensemble_pb2, ensemble_pb2_grpc, ranker_pb2, ranker_pb2_grpc
from consilience_ensemble.link import Link
from consilience_ensemble.remote import RemoteBackend

BACKENDS = ["kge", "paths", "rephetio"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top": 40, "paths": 5, "include_known": True},
        {"policy": Policy.INTERSECTION, "k": 15},
        {"policy": Policy.UNION, "methods": ["rotate", "probcbr"], "k": 5, "penalty": 50, "paths": 0},
        {"policy": Policy.UNION, "weights": {"cbr": 0.5, "rotate": 3}},
        {"mechanism_only": True},
        {"methods": ["rotate", "cbr"]},
    ],
)
def test_the_services_answer_as_the_local_bundle_does(suite, local, options):
    for ask, name in (("rank_diseases", "Aspirin"), ("rank_drugs", "Disease::hypertension")):
        ranking = getattr(suite.client, ask)(name, **options)
        assert ranking.candidates
        assert ranking == getattr(local, ask)(name, **options)


def test_a_stream_is_a_header_and_then_candidates_in_rank_order_with_evidence(suite, local):
    header, *candidates = suite.client.stream(Side.DRUG, "aspirin", policy=Policy.UNION, paths=9)
    assert isinstance(header, Header)
    assert (header.bundle, header.top, header.k, header.penalty) == (local.bundle.digest, 10, 100, 101)
    assert all(isinstance(candidate, Candidate) and not candidate.known for candidate in candidates)
    assert [candidate.rank for candidate in candidates] == sorted(candidate.rank for candidate in candidates)
    best = candidates[0]
    assert set(best.method_ranks) >= {"transe", "distmult", "complex", "rotate", "cbr", "probcbr", "rephetio"}
    for method in ("cbr", "probcbr", "rephetio"):
        [first] = suite.client.explain("aspirin", best.node.id, methods=[method], paths=1).paths
        assert first.nodes in [path.nodes for path in best.paths]
    assert all(node.id and node.name and node.kind for path in best.paths for node in path.nodes)


def test_explanations_keep_the_order_of_their_pairs(suite, local):
    pairs = [("aspirin", "gout"), ("naproxen", "asthma"), ("aspirin", "osteoarthritis"), ("aspirin", "gout")]
    found = list(suite.client.explain_pairs(pairs))
    assert [(own.drug.name, own.disease.name) for own in found] == pairs
    assert found == list(local.explain_pairs(pairs))


def test_the_async_client_agrees_under_concurrent_calls(suite, local):
    drugs = [local.bundle.catalog.drugs[at].name for at in range(20)]

    async def ask():
        async with AsyncClient(suite.services["ensemble"].address) as client:
            assert await client.explain("aspirin", "gout") == local.explain("aspirin", "gout")
            return await asyncio.gather(*map(client.rank_diseases, drugs))

    assert asyncio.run(ask()) == list(map(local.rank_diseases, drugs))


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_backend_ranks_both_ways_and_refuses_another_bundle(suite, local, backend):
    with grpc.insecure_channel(suite.services[backend].address) as channel:
        stub = ranker_pb2_grpc.RankerServiceStub(channel)
        top = stub.RankDiseases(ranker_pb2.RankerServiceRankDiseasesRequest(drug="aspirin", top=3))
        packed = stub.RankDrugs(ranker_pb2.RankerServiceRankDrugsRequest(disease="gout", packed=True))
        with pytest.raises(grpc.RpcError) as refused:
            stub.RankDiseases(ranker_pb2.RankerServiceRankDiseasesRequest(drug="aspirin", bundle="other"))
    assert refused.value.code() == grpc.StatusCode.FAILED_PRECONDITION
    gout = np.array([local.bundle.catalog.names[Side.DISEASE].find("gout")])
    assert top.rankings
    for best, every in zip(top.rankings, packed.rankings, strict=True):
        method = best.status.method
        expected = local.rank_diseases("aspirin", methods=[method], top=3, policy=Policy.UNION).candidates
        assert [(own.node.id, own.rank) for own in best.top] == [(own.node.id, own.rank) for own in expected]
        scores = local.rankers([method])[method].score(Side.DISEASE, gout)[0]
        np.testing.assert_array_equal(np.frombuffer(every.packed_scores, "<f4"), scores)


@pytest.mark.parametrize(
    ("fields", "code", "text"),
    [
        ({"drug": "asprin"}, "NOT_FOUND", "Did you mean aspirin"),
        ({"drug": "gout"}, "NOT_FOUND", "of kind Disease"),
        ({"drug": ""}, "INVALID_ARGUMENT", "drug is empty"),
        ({"drug": "x" * 100_000}, "INVALID_ARGUMENT", "drug is longer"),
        ({"top": 0}, "INVALID_ARGUMENT", "top must"),
        ({"k": -1}, "INVALID_ARGUMENT", "k must"),
        ({"penalty": float("nan")}, "INVALID_ARGUMENT", "penalty must"),
        ({"paths": 101}, "INVALID_ARGUMENT", "paths must"),
        ({"weights": {"cbr": 2}}, "INVALID_ARGUMENT", "weights apply to the union"),
        ({"weights": {"cbr": -1}, "policy": "POLICY_UNION"}, "INVALID_ARGUMENT", "weights: cbr must"),
        ({"weights": {"magic": 1}, "policy": "POLICY_UNION"}, "INVALID_ARGUMENT", "weights: 'magic'"),
        ({"policy": 77}, "INVALID_ARGUMENT", "policy must"),
        ({"methods": ["magic"]}, "INVALID_ARGUMENT", "methods: 'magic'"),
    ],
)
def test_a_bad_request_gets_its_code_and_cause(suite, fields, code, text):
    with grpc.insecure_channel(suite.services["ensemble"].address) as channel, pytest.raises(grpc.RpcError) as failed:
        request = ensemble_pb2.RankDiseasesRequest(**{"drug": "aspirin"} | fields)
        list(ensemble_pb2_grpc.EnsembleServiceStub(channel).RankDiseases(request))
    assert failed.value.code().name == code
    assert text in failed.value.details()


def test_the_client_raises_the_same_errors_as_the_local_bundle(suite, local):
    for source in (suite.client, local):
        with pytest.raises(NotFoundError, match="Did you mean gout"):
            source.rank_drugs("gouts")
        with pytest.raises(InvalidInputError, match="top"):
            source.rank_drugs("gout", top=2**40)
        with pytest.raises(InvalidInputError, match="policy"):
            source.rank_drugs("gout", policy="best")


@pytest.mark.parametrize("name", ["ensemble", *BACKENDS])
def test_health_and_metrics(suite, local, name):
    suite.client.rank_diseases("aspirin")
    with grpc.insecure_channel(suite.services[name].address) as channel:
        status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status
    assert status == health_pb2.HealthCheckResponse.SERVING
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(suite.services[name].metrics) as response:
        metrics = response.read().decode()
    assert 'consilience_requests_total{code="OK",rpc="RankDiseases"}' in metrics
    assert local.bundle.digest in metrics


@pytest.mark.parametrize("name", ["ensemble", *BACKENDS])
def test_grpcurl_lists_and_calls_the_service(suite, name):
    if not shutil.which("grpcurl"):
        pytest.skip("grpcurl is not installed")
    service = f"consilience.v1.{'Ensemble' if name == 'ensemble' else 'Ranker'}Service"

    def grpcurl(*before, verb):
        command = ["grpcurl", "-plaintext", *before, suite.services[name].address, verb]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert {service, "grpc.health.v1.Health"} <= set(grpcurl(verb="list").split())
    assert '"kind": "Disease"' in grpcurl("-d", '{"drug": "aspirin", "top": 1}', verb=f"{service}/RankDiseases")


def test_ranking_from_a_server_imports_nothing_heavy(suite):
    code = (
        "import sys; from consilience_workbench.cli import run; run(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    )
    arguments = ["rank", "--server", suite.services["ensemble"].address, "--drug", "aspirin", "--format", "json"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)
    assert len(json.loads(done.stdout)["candidates"]) == 10
    assert not {"torch", "ray", "numpy", "pyarrow"} & set(done.stderr.split())


def test_a_taken_port_is_one_line(suite, bundle, command):
    port = suite.services["paths"].address.rpartition(":")[2]
    done = subprocess.run([command, "serve", bundle, "--only", "paths", "--port", port], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        f"error: paths cannot listen on 127.0.0.1:{port}; if the port is taken, choose another"
    ]


def test_the_kge_server_scores_concurrent_requests_together_and_each_gets_its_own(suite, local):
    drugs = local.bundle.catalog.drugs.table["id"].to_pylist()
    requests = [ranker_pb2.RankerServiceRankDiseasesRequest(drug=own, top=3 + at % 2) for at, own in enumerate(drugs)]
    with grpc.insecure_channel(suite.services["kge"].address) as channel:
        rank = ranker_pb2_grpc.RankerServiceStub(channel).RankDiseases
        alone, batches = list(map(rank, requests)), suite.scrape("kge", "batch_size_count")
        assert [call.result() for call in list(map(rank.future, requests))] == alone
    assert suite.scrape("kge", "batch_size_count") - batches < len(requests) / 2


def test_a_repeated_request_is_recalled_and_a_changed_one_is_not(suite, local):
    def recalled(**options):
        before = suite.scrape("ensemble", "recalled_answers_total")
        assert suite.client.rank_diseases("naproxen", **options) == local.rank_diseases("naproxen", **options)
        return suite.scrape("ensemble", "recalled_answers_total") - before

    assert [recalled(top=6), recalled(top=6), recalled(top=6, exclude=["asthma"]), recalled(top=6)] == [0, 1, 0, 1]


def test_a_backend_names_its_paths_unless_they_are_packed(suite, local):
    request = ranker_pb2.RankerServiceExplainRequest(drug="aspirin", candidates=["gout"], methods=["cbr"], paths=1)
    with grpc.insecure_channel(suite.services["paths"].address) as channel:
        [evidence] = ranker_pb2_grpc.RankerServiceStub(channel).Explain(request).evidence
    [path], [expected] = evidence.candidates[0].paths, local.explain("aspirin", "gout", methods=["cbr"], paths=1).paths
    assert (path.sentence, dict(path.shares), path.dwpc) == (expected.sentence, expected.shares, expected.dwpc)


def test_an_ensemble_takes_nothing_from_a_backend_with_another_bundle(suite, bundle):
    async def ask():
        link = Link(
            "paths", other.digest, ServiceSettings(bundle=bundle, paths_address=suite.services["paths"].address)
        )
        backend = RemoteBackend(link, other)
        assert not await link.answers()
        with pytest.raises(BundleError, match="not 000000000000"):
            await backend.scores(["cbr"], Side.DRUG, 0)
        with pytest.raises(BundleError, match="not 000000000000"):
            await backend.paths(["cbr"], Side.DRUG, 0, np.array([0]), PathFilter(3))
        await link.close()

    other = Bundle(bundle)
    other.digest = "0" * 64
    asyncio.run(ask())
