"""Provides what both servers share: the pages, error responses, and running under uvicorn."""

import mimetypes
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from vnner.errors import UsageError, VnnerError
from vnner.formats.records.fields import dumps
from vnner.server.guards import Guards

_STATIC = Path(__file__).with_name("static")
# A page may load nothing from other servers, and other websites may not show it in a frame.
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'"}

# Browsers refuse a module of another type, and the Windows registry may say text/plain.
mimetypes.add_type("text/javascript", ".js")


class JsonResponse(JSONResponse):
    """Writes JSON as the commands do, which is fast and accepts a lone surrogate."""

    def render(self, content: Any) -> bytes:
        return dumps(content).encode()


def new_app(page: str) -> FastAPI:
    """Returns an application that shows `page`, a file in `static/`, at its root."""
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="vnner", docs_url=None, redoc_url=None)
    app.router.default_response_class = JsonResponse
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    def show_page() -> Response:
        return FileResponse(_STATIC / page, headers=_PAGE_HEADERS)

    @app.exception_handler(VnnerError)
    def refuse(request: Request, error: VnnerError) -> Response:
        return JsonResponse({"detail": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    def refuse_invalid(request: Request, error: RequestValidationError) -> Response:
        """Reports the first error only. FastAPI would repeat the input, which may be private."""
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "body"
        message = first["msg"].removeprefix("Value error, ")
        return JsonResponse({"detail": f"{where}: {message}"}, 422)

    return app


def listen(host: str, port: int) -> socket.socket:
    """Opens the server's socket. Port 0 takes any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UsageError(
            f"cannot listen on {host}:{port} ({error}). Give another --port."
        ) from None
    # Without this, the operating system holds a small response back for up to 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(
    app: FastAPI, listener: socket.socket, ready: Callable[[str], None], token: str | None = None
) -> None:
    """Calls `ready` with the page's address, and serves until Ctrl-C."""
    host, port = listener.getsockname()[:2]
    config = uvicorn.Config(Guards(app, host, token), lifespan="off", ws="none", log_config=None)
    config.timeout_graceful_shutdown = 5  # A client that stalls must not prevent Ctrl-C.
    server = uvicorn.Server(config)
    # In its own thread, uvicorn leaves signals to us and works beside Jupyter's event loop.
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        ready(f"{address}#{token}" if token else address)
        while thread.is_alive():
            time.sleep(0.2)  # On Windows, Ctrl-C interrupts a sleep but not a join.
    except KeyboardInterrupt:
        pass
    finally:
        server.should_exit = True
        thread.join()
