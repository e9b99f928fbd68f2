"""Find or start an Ollama server. Needs no torch."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
import ollama
import psutil

from shelf import Unavailable
from shelf.recording.provenance import note

START_SECONDS = 30


@contextmanager
def connect() -> Iterator[ollama.Client]:
    """A client of the server named by OLLAMA_HOST, or else of one started here on loopback.

    A failure of the server inside the block becomes `Unavailable`, with its cause.
    """
    host = os.getenv("OLLAMA_HOST")
    try:
        with ollama.Client(host) if host else _own_server() as client:
            # The client has no call of its own for this address.
            version = client._client.get("/api/version").raise_for_status().json()["version"]
            note("packages", "ollama server", version)
            yield client
    except (ConnectionError, httpx.HTTPError):
        raise Unavailable(
            "the Ollama server is not answering; start it with `ollama serve`, "
            "or unset OLLAMA_HOST to have one started for you"
        ) from None
    except ollama.ResponseError as error:
        raise Unavailable(f"Ollama refused a request: {error.error}") from None


@contextmanager
def _own_server() -> Iterator[ollama.Client]:
    program = shutil.which("ollama")
    if program is None:
        raise Unavailable("Ollama is not installed; install it, or name a server in OLLAMA_HOST")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        host = f"127.0.0.1:{spare.getsockname()[1]}"
    server = subprocess.Popen(
        [program, "serve"],
        env=os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        with ollama.Client(host, trust_env=False) as client:
            _wait_for(client, server)
            yield client
    finally:
        _stop(server)


def _stop(server: subprocess.Popen[bytes]) -> None:
    """On Windows a server is ended with no chance to end the runners that hold its models."""
    runners = psutil.Process(server.pid).children(recursive=True) if server.poll() is None else []
    server.terminate()
    server.wait()
    for runner in runners:
        with suppress(psutil.NoSuchProcess):
            runner.kill()


def _wait_for(client: ollama.Client, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            client.ps()
            return
        except ConnectionError:
            time.sleep(0.1)
    raise Unavailable("Ollama did not start; run `ollama serve` yourself to see why")
