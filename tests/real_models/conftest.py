import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from atc_core.models.llm.worker import unload
from tests.real_models import smollm

SERVER_CONTEXT = 2048


@pytest.fixture(scope="session")
def gguf_file():
    return smollm.gguf_file()


@pytest.fixture(scope="module", params=["gguf", "hf"])
def local_model(request, gguf_file):
    yield f"gguf:{gguf_file}" if request.param == "gguf" else smollm.HF
    unload()


@pytest.fixture(scope="module")
def llama_server(gguf_file, tmp_path_factory):
    """The address of llama.cpp's own server."""
    program = shutil.which("llama-server") or shutil.which(
        "llama-server", path=smollm.CACHE / "llama.cpp/bin"
    )
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Run `make llama-server` first.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("llama-server") / "log"
    options = f"--alias smollm --host 127.0.0.1 --port {port} --ctx-size {SERVER_CONTEXT} --parallel 1"
    command = [program, "--model", gguf_file, *options.split()]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 60
            while not _is_ready(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port):
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False
