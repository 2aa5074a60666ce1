"""Who may use the page: only someone on this machine who has its address."""

import re
import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# Any port, since `ssh -L` may forward another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")


class RequireAccess:
    """Middleware. The token is the path's first part, as a cookie would go to every port."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):  # a site that points its own name at 127.0.0.1
            return "This page answers only as 127.0.0.1 or localhost."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This page takes no requests from other sites."
        given = scope["raw_path"][1:].partition(b"/")[0]
        if not secrets.compare_digest(given, self._token):
            return "Open the whole address that datc printed. It is new each time datc starts."
        return None
