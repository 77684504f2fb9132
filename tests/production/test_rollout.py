import time

import pytest

from consilience.bundle.writer import write_bundle
from consilience.requests import Preset
from consilience_workbench.local import LocalBundle
from consilience_workbench.plan import plan_methods
from consilience_workbench.training import Job, train
from tests.production.load import Load
from tests.production.pods import SERVICES, Cluster, eventually

# A connection ends well within the drain delay, as in the manifests.
HURRIED = {
    "connection_seconds": 1,
    "drain_delay_seconds": 1.5,
    "device": "cpu",
    "redis_url": "",
    "cache_bytes": 1,
    "cores": 1,
}


@pytest.mark.alone
def test_a_rolling_restart_and_a_switch_of_bundle_and_back_spoil_no_answer(bundle, local, starter, soak, tmp_path):
    trained = train(starter, Job(plan_methods(["transe", "cbr", "rephetio"], Preset.QUICK), seed=1))
    write_bundle(tmp_path / "next", trained.graph, trained.parts, trained.manifest, replace=False)
    with (
        LocalBundle(tmp_path / "next") as following,
        Cluster(
            tmp_path, "overlays/switching", {"blue": bundle, "green": tmp_path / "next"}, ray_address="local", **HURRIED
        ) as cluster,
    ):
        live = cluster.find("Service", "consilience")["spec"]["selector"]
        live["colour"] = "blue"
        for name in ("rephetio-blue", "rephetio-green"):  # These pods have a private Ray.
            container = cluster.find("Deployment", name)["spec"]["template"]["spec"]["containers"][0]
            del container["envFrom"][1:]
        cluster.start_suite("blue", replicas=2)
        with Load(cluster, local, following, callers=2) as load:
            for _ in range(3 if soak else 1):
                for old in list(zip(*map(cluster.running, SERVICES), strict=True))[: 2 if soak else 1]:
                    new = cluster.start(*(f"{service}-blue" for service in SERVICES))
                    for pod in new:
                        eventually(lambda pod=pod: cluster.metric(pod, "consilience_requests_total", code="OK"))
                    for pod in old:
                        pod.ready = False
                        pod.process.terminate()
                    eventually(lambda old=old: not old[0].passes("readinessProbe"))
                    assert [pod.process.wait(60) for pod in old] == [0] * 4

            blue = [pod for pod in cluster.pods if pod.ready]
            cluster.start_suite("green", replicas=2 if soak else 1)
            for colour, own in (("green", following), ("blue", local), ("green", following)):
                live["colour"] = colour
                eventually(lambda own=own: set(load.digests[-20:]) == {own.bundle.digest})
            time.sleep(2 * HURRIED["connection_seconds"])
            for pod in blue:
                pod.process.terminate()
            assert {pod.process.wait(60) for pod in blue} == {0}
            load.next(20)
        assert set(load.outcomes) == {"whole"}
