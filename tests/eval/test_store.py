import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from helpers import CASES, snapshot, write

from embedtool.eval import suites

CONTENT = b"cat dog 9\ncar bus 8\ncat tea 1\n"
FILE = suites.SUITES["rg65"].location
VECTORS = CASES / "benchmarks/_vectors.vec"


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(host.body)

    with HTTPServer(("127.0.0.1", 0), Handler) as host:
        host.body, host.requests = CONTENT, []
        monkeypatch.setattr(suites, "HOST", f"http://127.0.0.1:{host.server_port}/")
        monkeypatch.setitem(suites.CHECKSUMS, FILE, hashlib.sha256(CONTENT).hexdigest())
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        host.shutdown()


def test_a_suite_is_downloaded_once(cli, server):
    for _ in range(2):
        assert cli("eval --suite rg65 --json", VECTORS).json["results"][0]["covered"] == 3
    assert server.requests == [f"/{FILE}"]


@pytest.mark.parametrize(
    ("body", "message"), [(CONTENT.upper(), "wrong checksum"), (CONTENT[:9], "cut short")]
)
def test_a_bad_download_is_not_kept(cli, server, body, message):
    server.body = body
    assert message in cli("eval --suite rg65", VECTORS, status=1).err
    assert not snapshot(".cache")
    server.body = CONTENT
    cli("eval --suite rg65", VECTORS)


def test_a_damaged_cache_is_replaced(cli, server):
    write(Path(".cache", FILE), "junk")
    cli("eval --suite rg65", VECTORS)
    assert Path(".cache", FILE).read_bytes() == CONTENT


def test_a_mirror_is_checked_and_keeps_us_off_the_network(cli, server, monkeypatch):
    write(Path("mirror", FILE), CONTENT)
    monkeypatch.setenv("EMBEDTOOL_DATA", "mirror")
    found = cli("eval --suite rg65,men --json", VECTORS).json
    assert ([r["suite"] for r in found["results"]], list(found["missing"])) == (["rg65"], ["men"])
    write(Path("mirror", FILE), "cat dog 1\n")
    assert "wrong checksum" in cli("eval --suite rg65", VECTORS, status=1).err
    assert server.requests == []


def test_offline_the_suites_at_hand_still_run(cli, monkeypatch, closed_port):
    monkeypatch.setattr(suites, "HOST", f"http://127.0.0.1:{closed_port}/")
    result = cli("eval --suite all --json", VECTORS)
    assert [r["suite"] for r in result.json["results"]] == ["ws353", "simlex", "google"]
    assert len(result.json["missing"]) == 17
    assert "--data-dir" in result.err


def test_the_list_has_every_record(cli):
    listed = cli("eval --list --json").json["suites"]
    assert len(listed) == 20
    assert all(
        suite["citation"] and suite["files"] and suite["url"].startswith("https://") for suite in listed
    )
    assert "Hill et al. 2015" in cli("eval --list").out


def test_a_misspelt_suite_gets_a_suggestion(cli):
    assert "Did you mean simlex?" in cli("eval --suite simlx", VECTORS, status=1).err
