"""Downloads, against a server on the loopback address."""

import hashlib
import io
import shutil
import socket
import ssl
import subprocess
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from running import planned, snakemake

from phylolearn import InputError
from phylolearn.io import download
from phylolearn.io.checksum import checksum
from phylolearn.io.specs import Source

DATA = b"((a:1,b:1):1,c:2);\n"
SHA256 = hashlib.sha256(DATA).hexdigest()


def archive(members, **options):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", **options) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


BODIES = {"/page": b"<!DOCTYPE html><html>Are you human?", "/other": b"other", "/zip": archive({"in/t.nwk": DATA})}
DEFLATED = archive({"t.nwk": DATA * 50}, compression=zipfile.ZIP_DEFLATED)
BODIES["/corrupt-zip"] = DEFLATED[:35] + b"\xff" * 8 + DEFLATED[43:]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/slow":
            time.sleep(0.5)
            return
        busy = self.path[1:].isdigit() and self.server.asked.count(self.path) < 3
        self.send_response(int(self.path[1:]) if busy else 404 if self.path == "/gone" else 200)
        body = BODIES.get(self.path, DATA)
        self.send_header("Content-Length", str(len(body) + 10 * (self.path == "/cut")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSE", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def source(server, *paths):
    addresses = [
        {"url": server.url + path, "member": "t.nwk"} if "zip" in path else server.url + path for path in paths
    ]
    return Source(file="t.nwk", sha256=SHA256, addresses=addresses)


@pytest.mark.parametrize("flaky", ["/503", "/429", "/408"])
def test_moves_on_and_retries_until_it_has_the_data(server, tmp_path, flaky):
    download.fetch(source(server, "/page", "/gone", "/other", flaky, "/unasked"), tmp_path / "t.nwk")
    assert (tmp_path / "t.nwk").read_bytes() == DATA
    assert server.asked == ["/page", "/gone", "/other", flaky, flaky, flaky]


def test_takes_a_member_of_a_zip_and_passes_over_a_corrupt_one(server, tmp_path):
    download.fetch(source(server, "/corrupt-zip", "/zip"), tmp_path / "t")
    assert (tmp_path / "t").read_bytes() == DATA


@pytest.mark.parametrize(("copy", "asked"), [(DATA, []), (b"damaged", ["/data"])])
def test_a_sound_mirror_comes_first(server, tmp_path, write, copy, asked):
    write("t.nwk", copy)
    download.fetch(source(server, "/data"), tmp_path / "out", str(tmp_path))
    assert ((tmp_path / "out").read_bytes(), server.asked) == (DATA, asked)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/page", "a web page"),
        ("/other", "wrong checksum"),
        ("/cut", "broke off"),
        ("/slow", "timed out"),
        ("/gone", "404"),
        ("/corrupt-zip", "a damaged zip"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_no_file(server, tmp_path, monkeypatch, path, cause):
    if path == "/slow":
        monkeypatch.setattr(download, "TIMEOUT", (5, 0.05))
    with pytest.raises(InputError, match=f"t.nwk.*{path}.*{cause}"):
        download.fetch(source(server, path), tmp_path / "t.nwk")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_bad_certificate_is_called_that(server, tmp_path):
    pem = tmp_path / "own.pem"
    make = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=own -keyout {pem} -out {pem}"
    subprocess.run(make.split(), check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    with pytest.raises(InputError, match="certificate"):
        download.fetch(source(server, "/data"), tmp_path / "t.nwk")


def test_a_repacked_archive_keeps_its_checksum(write):
    first = write("a.zip", archive({"x.tif": "1", "y.tif": "2"}))
    repacked = write("b.zip", archive({"y.tif": "2", "README": "", "x.tif": "1"}, compression=zipfile.ZIP_DEFLATED))
    changed = write("c.zip", archive({"x.tif": "2", "y.tif": "1"}))
    assert checksum(first, "*.tif") == checksum(repacked, "*.tif") != checksum(changed, "*.tif")


def test_the_workflow_without_a_network_and_then_with_a_mirror(tmp_path, write, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/t.nwk"
        write("sources.yaml", f"mine: {{file: t.nwk, sha256: {SHA256}, addresses: ['{url}']}}")
        arguments = ["resources/t.nwk", "--config", "sources=sources.yaml"]
        ending = "".join(snakemake(tmp_path, *arguments, fails=True).splitlines()[-6:])
        assert all(word in ending for word in ("t.nwk", url, "mirror=", "example"))
        write("t.nwk", DATA)
        snakemake(tmp_path, *arguments, "mirror=.")
        assert planned(tmp_path, *arguments) == set()
        shutil.rmtree(tmp_path / ".snakemake")
        write("sources.yaml", f"mine: {{file: t.nwk, sha256: {'a' * 64}}}")
        assert planned(tmp_path, *arguments) == {"download"}
