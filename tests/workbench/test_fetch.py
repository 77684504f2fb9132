import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from consilience_workbench import fetch


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server that stands in for the graph's home."""
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "edges.tsv").write_bytes(b"a\ttreats\tb\n")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        files = {"edges.tsv": hashlib.sha256(b"a\ttreats\tb\n").hexdigest()}
        monkeypatch.setitem(
            fetch.DOWNLOADS, "hetionet", fetch.Download(f"http://127.0.0.1:{server.server_port}", files, "Toy.")
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder
        server.shutdown()


def test_a_file_is_downloaded_once(run, site, tmp_path):
    assert run("fetch", "hetionet", "--out", tmp_path / "out").status == 0
    assert (tmp_path / "out/edges.tsv").read_bytes() == (site / "edges.tsv").read_bytes()
    (site / "edges.tsv").unlink()
    assert run("fetch", "hetionet", "--out", tmp_path / "out").status == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: path.write_text("x"), "does not match its checksum"),
        (lambda path: path.unlink(), "cannot download"),
    ],
)
def test_a_wrong_download_is_not_kept(run, site, tmp_path, change, cause):
    change(site / "edges.tsv")
    assert cause in run("fetch", "hetionet", "--out", tmp_path / "out").err
    assert not list((tmp_path / "out").iterdir())


def test_a_users_own_file_is_not_replaced(run, site, tmp_path):
    (tmp_path / "edges.tsv").write_text("mine")
    assert "is not the published file" in run("fetch", "hetionet", "--out", tmp_path).err
    assert (tmp_path / "edges.tsv").read_text() == "mine"
