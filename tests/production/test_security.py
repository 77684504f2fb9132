import asyncio
import json
import logging
import ssl
import subprocess
import urllib.request
from dataclasses import replace

import grpc
import pytest
import redis

from consilience.answers import Side, State
from consilience.backend import Backend
from consilience.client import Client
from consilience.credentials import Credentials
from consilience.errors import InvalidInputError, RefusedError, UnavailableError
from consilience.methods import Runtime
from consilience.rpc.channels import open_channel
from consilience.rpc.logs import start_logging
from consilience.rpc.settings import ServiceSettings
from consilience.v1 import ensemble_pb2, ensemble_pb2_grpc, ranker_pb2, ranker_pb2_grpc
from consilience_paths.methods import METHODS
from tests.production.pods import SERVICES, eventually, make_secrets
from tests.serving import COMMAND, serve


def code(pod, credentials, *metadata):
    channel, own = open_channel(grpc, f"{pod.ip}:7400", credentials)
    options = {"metadata": (*own, *metadata), "timeout": 30}
    try:
        with channel:
            if pod.labels["service"] == "ensemble":
                request = ensemble_pb2.RankDiseasesRequest(drug="aspirin", strict=True)
                list(ensemble_pb2_grpc.EnsembleServiceStub(channel).RankDiseases(request, **options))
            else:
                request = ranker_pb2.RankerServiceRankDiseasesRequest(drug="aspirin")
                ranker_pb2_grpc.RankerServiceStub(channel).RankDiseases(request, **options)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


@pytest.mark.parametrize("service", SERVICES)
def test_no_token_a_wrong_token_and_a_wrong_certificate_are_refused(cluster, service, tmp_path):
    [pod], stranger = cluster.running(service), make_secrets(tmp_path)
    tokens = [(cluster.folder / f"{own}-tokens/tokens").read_text() for own in ("backend", "client")]
    own, other = reversed(tokens) if service == "ensemble" else tokens
    right = replace(cluster.credentials, token=own)
    assert code(pod, right) == "OK"
    for token in (None, other, own[:-1], own + "0"):
        assert code(pod, replace(right, token=token)) == "UNAUTHENTICATED"
    for change in ({"cert": stranger.cert, "key": stranger.key}, {"cert": None, "key": None}, {"ca": stranger.ca}):
        assert code(pod, replace(right, **change)) == "UNAVAILABLE"
    assert code(pod, Credentials(token=own)) == code(pod, replace(right, server_name="other")) == "UNAVAILABLE"

    assert cluster.metric(pod, "consilience_requests_total", code="UNAUTHENTICATED") >= 4
    anonymous = ssl.create_default_context(cafile=right.ca)
    anonymous.check_hostname = False
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=anonymous)
    )
    for scheme in ("http", "https"):
        with pytest.raises(OSError):
            opener.open(f"{scheme}://{pod.ip}:7404/metrics").read()


def test_a_client_without_tls_is_told_of_it(cluster):
    with Client(f"{cluster.running('ensemble')[0].ip}:7400") as client, pytest.raises(UnavailableError, match="TLS_CA"):
        client.search("aspirin")


def test_redis_needs_its_password_and_is_bounded(cluster):
    own = cluster.credentials
    tls = {"ssl": True, "ssl_ca_certs": own.ca, "ssl_certfile": own.cert, "ssl_keyfile": own.key}
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", cluster.redis_port, retry=None, **tls).ping()
    client = redis.Redis(
        "127.0.0.1", cluster.redis_port, password=(cluster.folder / "redis/password").read_text(), **tls
    )
    assert client.config_get("maxmemory") == {"maxmemory": str(1 << 30)}
    assert client.dbsize()


def test_one_request_id_runs_through_all_logs_and_no_secret_does(cluster):
    assert code(cluster.running("ensemble")[0], cluster.credentials, ("x-request-id", "trace-7")) == "OK"
    secrets = [
        (cluster.folder / "made" / name).read_text() for name in ("client-tokens", "backend-tokens", "redis-password")
    ]
    for service in SERVICES:
        [pod] = cluster.running(service)
        eventually(lambda pod=pod: "trace-7" in pod.log.read_text())
        lines = list(map(json.loads, pod.log.read_text().splitlines()))
        assert (service, "RankDiseases", "OK") in [
            (own["service"], own["message"], own["code"]) for own in lines if own.get("request_id") == "trace-7"
        ]
        assert not any(secret in pod.log.read_text() for secret in secrets)


def test_an_exceptions_text_reaches_neither_the_caller_nor_the_log(local, capsys, monkeypatch):
    backend, text = Backend(local.bundle, METHODS, local.bundle.context(Runtime())), "hunter" + "2"
    monkeypatch.setattr(backend.rankers["cbr"], "score", lambda *_: int(text))
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    start_logging("paths", "INFO")
    status = backend.score("cbr", Side.DRUG, 0).status
    logging.getLogger(asyncio.__name__).error("a task raised %s", text)
    logging.captureWarnings(False)
    log = capsys.readouterr().err
    assert status.state is State.FAILED
    assert text not in status.reason + log
    assert json.loads(log.splitlines()[0])["error"] == "ValueError"


def test_certificates_and_tokens_rotate_with_no_restart(bundle, local, tmp_path, monkeypatch):
    old = make_secrets(tmp_path / "old")
    (live := tmp_path / "live").symlink_to(tmp_path / "old")
    files = {
        "tls-cert": "tls.crt",
        "tls-key": "tls.key",
        "tls-ca": "ca.crt",
        "tls-client-ca": "ca.crt",
        "token-file": "client-tokens",
    }
    options = [word for option, name in files.items() for word in (f"--{option}", live / name)]
    monkeypatch.setenv("CONSILIENCE_CONNECTION_SECONDS", "0.5")

    def ask(credentials, drug="aspirin"):
        try:
            with Client(address, credentials=credentials) as client:
                return client.rank_diseases(drug, strict=True) == local.rank_diseases(drug)
        except (UnavailableError, RefusedError) as error:
            return error

    with serve(bundle, "--port", 0, *options) as suite:
        address = suite.services["ensemble"].address
        assert ask(old) is True
        new = make_secrets(tmp_path / "new")
        assert "TLS failed" in str(ask(new))
        (tmp_path / "old/tls.crt").write_bytes((tmp_path / "new/tls.crt").read_bytes())
        assert all(
            ask(old, drug) is True for drug in ("naproxen", "metoprolol") * 15
        )  # Half a rotation changes nothing.
        (tmp_path / "next").symlink_to(tmp_path / "new")
        (tmp_path / "next").replace(live)
        eventually(lambda: ask(new, "sotalol") is True)
        assert isinstance(ask(old), UnavailableError)
        assert isinstance(ask(replace(new, token=old.token)), RefusedError)

        variables = {"TLS_CA": new.ca, "TLS_CERT": new.cert, "TLS_KEY": new.key, "TOKEN_FILE": live / "client-tokens"}
        for name, value in variables.items():
            monkeypatch.setenv(f"CONSILIENCE_{name}", str(value))
        subprocess.run([COMMAND, "rank", "--server", address, "--drug", "aspirin"], check=True, capture_output=True)


def test_unsafe_settings_are_refused(bundle, tmp_path):
    own = make_secrets(tmp_path)
    tls, token = (
        {"tls_cert": tmp_path / "tls.crt", "tls_key": tmp_path / "tls.key"},
        {"token_file": tmp_path / "client-tokens"},
    )
    for given in ({}, tls, token):
        with pytest.raises(InvalidInputError, match="allow-unauthenticated"):
            ServiceSettings.load(bundle=bundle, host="0.0.0.0", **given)
    for given in (tls | token, tls | {"tls_client_ca": own.ca}, {"allow_unauthenticated": True}):
        assert ServiceSettings.load(bundle=bundle, host="0.0.0.0", **given).host == "0.0.0.0"
    with pytest.raises(InvalidInputError, match="not a certificate and its unencrypted key"):
        ServiceSettings.load(bundle=bundle, **tls | {"tls_key": own.key})
    with pytest.raises(InvalidInputError, match="unencrypted"):
        open_channel(None, "elsewhere.invalid:7400", Credentials(token=own.token))
    assert own.token not in repr(own)
