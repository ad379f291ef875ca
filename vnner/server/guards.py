"""Keeps other websites out of a server on the user's machine, and limits the size of requests."""

from ipaddress import ip_address
from secrets import compare_digest

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000


class Guards:
    """This ASGI middleware refuses a request before the application sees it.

    Args:
        app: The application to protect.
        address: The IP address that the server listens on. If only this machine can reach it, any
            other name in `Host` is a website that has pointed its domain here (DNS rebinding).
        token: The secret that each request under `/api/` must carry, if there is one.
    """

    def __init__(self, app: ASGIApp, address: str, token: str | None) -> None:
        self._app = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)
        self._hosts = (address, "localhost") if ip_address(address).is_loopback else None
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(scope["path"], dict(scope["headers"])):
            status, message = refusal
            await JSONResponse({"detail": message}, status)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _refusal(self, path: str, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._hosts and name not in self._hosts:
            return 403, "this server answers only to localhost. To share it, give --host 0.0.0.0."
        origin = headers.get(b"origin")
        if origin and origin.decode("latin-1").partition("://")[2] != host:
            return 403, "requests from other websites are refused."
        if self._token and path.startswith("/api/"):
            expected = f"Bearer {self._token}".encode()
            if not compare_digest(headers.get(b"authorization", b""), expected):
                return 401, "the token is wrong. Open the whole address that the command printed."
        return None
