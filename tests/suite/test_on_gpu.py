"""Training and serving as users start them, on a GPU."""

from contextlib import contextmanager
from dataclasses import replace

import grpc
import pytest

from consilience.rpc.settings import ServiceSettings
from consilience.v1 import ranker_pb2, ranker_pb2_grpc
from consilience_workbench import supervisor
from consilience_workbench.local import LocalBundle
from tests.serving import scrape

pytestmark = pytest.mark.gpu
EMBEDDINGS = ["transe", "distmult", "complex", "rotate"]


@contextmanager
def kge_service(bundle, device):
    settings = ServiceSettings(bundle=bundle, port=0, metrics_port=0, device=device)
    with supervisor._child("kge", settings) as process:
        service = supervisor._announced("kge", process)
        yield replace(service, metrics=f"http://{service.metrics}/metrics")


def top_lists(service, drugs):
    """Asked all at once."""
    with grpc.insecure_channel(service.address) as channel:
        rank = ranker_pb2_grpc.RankerServiceStub(channel).RankDiseases.future
        calls = [rank(ranker_pb2.RankerServiceRankDiseasesRequest(drug=own, top=5)) for own in drugs]
        return [own for call in calls for ranking in call.result().rankings for own in ranking.top]


def test_train_fits_every_embedding_and_the_stack(run, tmp_path):
    voter = ["--pykeen", "SimplE", "--set", "pykeen_simple.triples=100000", "--set", "pykeen_simple.dimensions=32"]
    assert run("train", "starter", "--out", tmp_path / "b", "--device", "cuda", "--preset", "quick", *voter).status == 0
    with LocalBundle(tmp_path / "b") as local:
        for methods in ([], *([name] for name in (*EMBEDDINGS, "pykeen_simple"))):
            best = local.rank_diseases("aspirin", methods=methods, include_known=True, top=5).candidates
            assert sum(own.known for own in best) >= 2, methods


def test_the_kge_service_batches_requests_and_agrees_with_the_cpu(bundle, local):
    drugs = local.bundle.catalog.drugs.table["id"].to_pylist()
    with kge_service(bundle, "cuda") as on_gpu, kge_service(bundle, "cpu") as on_cpu:
        found, expected, services = top_lists(on_gpu, drugs), top_lists(on_cpu, drugs), {"kge": on_gpu}
        assert scrape(services, "kge", "batch_size_count") < len(drugs) / 2
        assert 0 < scrape(services, "kge", "gpu_memory_bytes") < scrape(services, "kge", "gpu_capacity_bytes")
    assert len(found) >= 5 * len(drugs) * len(EMBEDDINGS)
    assert [(own.node.id, own.rank) for own in found] == [(own.node.id, own.rank) for own in expected]
    assert [own.score for own in found] == pytest.approx([own.score for own in expected], rel=1e-6)
