import os
import signal
from dataclasses import replace

import pytest

from consilience.answers import State
from consilience.client import Client
from consilience.errors import UnavailableError


def test_a_lost_backend_is_named_and_is_no_vote_against(serving, bundle, local, run, redis_server):
    with serving(bundle, "--port", 0, "--redis-url", redis_server.url) as suite:
        address, services = suite.services["ensemble"].address, suite.services
        assert suite.client.rank_diseases("aspirin") == local.rank_diseases("aspirin")
        assert redis_server.client.dbsize()

        os.kill(services["kge"].pid, signal.SIGSTOP)
        try:
            with Client(address, timeout=4) as hurried:
                missing = hurried.rank_diseases("aspirin").header.missing
        finally:
            os.kill(services["kge"].pid, signal.SIGCONT)
        assert {(status.method, status.reason) for status in missing} >= {
            ("transe", "the kge backend did not answer in time")
        }
        assert not suite.client.rank_diseases("aspirin").header.missing

        os.kill(services["paths"].pid, signal.SIGKILL)
        ranking = suite.client.rank_diseases("aspirin", paths=0)
        assert [status.method for status in ranking.header.missing] == ["cbr", "probcbr"]
        others = [status.method for status in ranking.header.methods if status.state is not State.FAILED]
        expected = local.rank_diseases("aspirin", methods=others, paths=0).candidates
        # Naming `mechanism` gives it a vote in the mean rank, and changes nothing else.
        assert [replace(own, mean_rank=0) for own in ranking.candidates] == [
            replace(own, mean_rank=0) for own in expected
        ]
        assert suite.client.explain("aspirin", "gout").paths_missing == ("cbr", "probcbr")
        for options in ({"strict": True}, {"methods": ["cbr"]}):
            with pytest.raises(UnavailableError, match=r"no answer from cbr.*the paths backend cannot be reached"):
                suite.client.rank_diseases("aspirin", **options)
        done = run("rank", "--server", address, "--drug", "aspirin")
        assert (done.status, done.err) == (
            0,
            "warning: ranked without cbr, probcbr (the paths backend cannot be reached)\n",
        )

        suite.process.terminate()
        suite.process.wait()
        for service in services.values():
            with pytest.raises(ProcessLookupError):
                os.kill(service.pid, 0)
        assert (
            run("rank", "--server", address, "--drug", "aspirin").err
            == f"error: the server at {address} cannot be reached\n"
        )
