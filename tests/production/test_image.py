import os
import signal
import subprocess
import sys
import sysconfig

import psutil
import pytest

from consilience.client import Client
from consilience.errors import UnavailableError
from tests.production.pods import ROOT, eventually, require
from tests.serving import serve
from tests.support import free_port


@pytest.mark.deploy
@pytest.mark.timeout(1800)
def test_the_ensembles_image_is_built_and_answers(bundle, local, tmp_path):
    """On a base of Debian and conda-forge's Python, with wheels fetched beforehand, so it needs no registry."""
    require("buildah", "debootstrap", "micromamba")
    if os.geteuid():
        pytest.skip("debootstrap needs root")
    tool = ["buildah", "--storage-driver=vfs", f"--root={tmp_path}/images", f"--runroot={tmp_path}/run"]
    variables = os.environ | {"BUILDAH_ISOLATION": "chroot"}

    def buildah(*words):
        done = subprocess.run([*tool, *words], cwd=ROOT, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout.strip()

    pip, wheels = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"], tmp_path / "wheels"
    subprocess.run([*pip, "--dest", wheels, "pip>=25.1", "hatchling"], check=True)
    pip[2:3] = []
    pip[1:2] = [f"{next(wheels.glob('pip-*'))}/pip"]
    subprocess.run([*pip, "--dest", wheels, "--group", "ensemble"], cwd=ROOT, check=True)
    base = ["debootstrap", "--variant=minbase", "bookworm", tmp_path / "base"]
    subprocess.run(base, check=True, capture_output=True)
    python = ["micromamba", "create", "--yes", "--override-channels", "--channel=conda-forge"]
    python += [f"--prefix={tmp_path}/python", f"python={sysconfig.get_python_version()}"]
    subprocess.run(python, check=True, capture_output=True)
    buildah("add", empty := buildah("from", "scratch"), tmp_path / "base", "/")
    buildah("add", empty, tmp_path / "python", "/usr/local")
    buildah("commit", "--rm", empty, "base")
    given = ("BASE=localhost/base", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=/wheels")
    options = [*(f"--build-arg={own}" for own in given), f"--volume={wheels}:/wheels:ro", "--pull-never"]
    buildah("bud", *options, "--file=services/ensemble/Dockerfile", "--tag=ensemble", ".")
    container = buildah("from", "--pull-never", "ensemble")
    assert buildah("run", container, "id", "-u") == "10001"
    assert not {"torch", "ray", "redis", "numba", "pip"} & set(
        buildah("run", container, "sh", "-c", "ls /opt/consilience/lib/*/*").split()
    )
    print(buildah("images", "ensemble"))

    with serve(bundle, "--port", 0) as suite:
        settings = {"BUNDLE": "/bundle", "PORT": (port := free_port()), "METRICS_PORT": 0}
        settings |= {f"{name.upper()}_ADDRESS": suite.services[name].address for name in ("kge", "paths", "rephetio")}
        options = [
            f"--volume={bundle}:/bundle:ro",
            *(f"--env=CONSILIENCE_{name}={value}" for name, value in settings.items()),
        ]
        command = buildah("inspect", "--format={{range .OCIv1.Config.Cmd}}{{.}} {{end}}", container).split()

        def answer():
            assert process.poll() is None
            try:
                with Client(f"127.0.0.1:{port}") as client:
                    return client.rank_diseases("aspirin", strict=True)
            except UnavailableError:
                return None

        with subprocess.Popen(
            [*tool, "run", *options, container, *command], env=variables, start_new_session=True
        ) as process:
            try:
                assert eventually(answer) == local.rank_diseases("aspirin")
            finally:
                for own in (*psutil.Process(process.pid).children(recursive=True), process):
                    own.send_signal(signal.SIGKILL)
