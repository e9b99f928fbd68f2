"""`shelf serve`: a draft of the book on loopback, rebuilt and reloaded as its files change."""

import re
import socket
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import uvicorn
from sphinx_autobuild.filter import IgnoreFilter
from sphinx_autobuild.middleware import JavascriptInjectorMiddleware
from sphinx_autobuild.server import RebuildServer
from starlette.applications import Starlette
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles

from shelf.commands.build import output_folder
from shelf.store.project import Project

# Under book/ and lab/: what builds and labs write as they go, and what editors leave about.
_NO_SOURCE = r"/(_build|__pycache__|scratch|\.[^/]+)(/|$)|(~|\.sw.)$"


def _rebuild(root: Path, address: str, **_: object) -> None:
    subprocess.run([sys.executable, "-m", "shelf", "build", "--draft", str(root)])
    print(f"Serving http://{address}/ (Ctrl+C stops)", flush=True)


def serve(project: Project, port: int) -> int:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        print(f"Cannot listen on port {port} ({error.strerror}); choose another with --port")
        return 1
    address = f"127.0.0.1:{listener.getsockname()[1]}"
    rebuild = partial(_rebuild, project.root, address)
    ignored = IgnoreFilter([], [f"^{re.escape(project.root.as_posix())}.*(?:{_NO_SOURCE})"])
    watcher = RebuildServer([*filter(Path.is_dir, [project.book, project.lab])], ignored, rebuild)
    site = output_folder(project, draft=True)
    site.mkdir(parents=True, exist_ok=True)
    pages = JavascriptInjectorMiddleware(StaticFiles(directory=site, html=True), address)
    routes = [WebSocketRoute("/websocket-reload", watcher), Mount("/", pages)]
    app = Starlette(routes=routes, lifespan=watcher.lifespan)
    # Beside the watcher, so that edits made during the first build are seen too.
    threading.Thread(target=rebuild, daemon=True).start()
    config = uvicorn.Config(app, log_level="warning", headers=[("Cache-Control", "no-cache")])
    uvicorn.Server(config).run([listener])
    return 0
