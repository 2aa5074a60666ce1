"""The front end in a browser, served on loopback.

`Page` is the server. Its thread only passes messages; the work is done by whoever calls `serve`.
`make_app` has its addresses, `RequireAccess` admits only someone on this machine who has its token,
and `Launcher` opens the browser without showing that token to other users.
"""

import asyncio
import json
import os
import platform
import queue
import re
import secrets
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from datc.labelling import assets
from datc.labelling.desk import Desk, Json, card

_POLL_SECONDS = 1.2  # an open tab asks for news at least this often
_IDLE_SECONDS = 0.5  # without a request, after which a desk looks at what others have said
_Inbox = queue.SimpleQueue[tuple["Page", Json, Future]]
_CLOSED = {"problem": "Nothing was recorded: no question is open."}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_REQUEST = 1_000_000  # bytes; room for the rows of any selection made by hand
# Any port, since `ssh -L` may forward another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")


class Page:
    """A page on a loopback port, any free one by default. It is up until `close`."""

    def __init__(self, port: int = 0) -> None:
        listener = _listen(port)
        token = secrets.token_urlsafe(24)
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
        self._view = card("Getting the first question ready")
        self._work: Json | None = None
        self._last_visit = float("-inf")
        self._inbox: _Inbox | None = None
        self._inbox_lock = threading.Lock()
        self._launcher = Launcher(self.address)
        config = uvicorn.Config(
            make_app(token, self._news, self._submit),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is not None:
            reason = str(error) or "It was interrupted."
            self._view = card("datc has stopped", [reason], final=True)
        self.close()

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self._last_visit < 2 * _POLL_SECONDS

    @property
    def invitation(self) -> str:
        """The line to print. A browser may fail to start unnoticed, so it says what to do."""
        return f"To answer, open this address in a browser: {self.address}"

    def open_browser(self) -> None:
        self._launcher.open()

    def report(self, phase: str, done: int = 0, total: int = 0) -> None:
        """Show what the person is waiting for. Fits `Interview`'s `on_progress`."""
        self._work = {"phase": phase, "done": done, "total": total}

    def serve(self, desk: Desk) -> None:
        """Pass the page's requests to the desk until it is finished."""
        Page.serve_all({self: desk})

    @staticmethod
    def serve_all(desks: "dict[Page, Desk]") -> None:
        """Likewise for several pages, each with a desk of its own, until all are finished."""
        inbox: _Inbox = queue.SimpleQueue()
        reply: Future = Future()
        shown_at = dict.fromkeys(desks, time.monotonic())
        try:
            for page, desk in desks.items():
                page._inbox, page._view, page._work = inbox, desk.view, None
            while not all(desk.finished for desk in desks.values()):
                with suppress(queue.Empty):  # on Windows an endless wait would ignore Ctrl-C
                    page, request, reply = inbox.get(timeout=_IDLE_SECONDS)
                    if (desk := desks[page]).finished:
                        reply.set_result({**_CLOSED, "view": desk.view})
                    else:
                        result = desk.submit(request)
                        page._view, page._work, shown_at[page] = desk.view, None, time.monotonic()
                        result.add_done_callback(partial(_pass_on, reply))
                    reply = Future()
                for page, desk in desks.items():
                    if time.monotonic() - shown_at[page] >= _IDLE_SECONDS:
                        desk.follow()
                        page._view, shown_at[page] = desk.view, time.monotonic()
        finally:
            for page, desk in desks.items():
                with page._inbox_lock:
                    page._inbox = None
                if not desk.finished:
                    page._view = card("datc has stopped", ["It was interrupted."], final=True)
            if not reply.done():
                reply.set_result({"problem": "datc was interrupted."})
            while not inbox.empty():
                inbox.get()[2].set_result(_CLOSED)

    def close(self) -> None:
        """Stop, once any open tab has had time to fetch the last view."""
        self._work = None
        self._launcher.tidy()
        if self.is_watched:
            time.sleep(_POLL_SECONDS)
        self._server.should_exit = True
        self._thread.join()

    def _news(self, revision: str) -> Json:
        self._last_visit = time.monotonic()
        self._launcher.tidy()
        view = self._view
        return {"work": self._work, "view": None if revision == str(view["revision"]) else view}

    def _submit(self, request: Json) -> Future:
        reply: Future = Future()
        with self._inbox_lock:
            if self._inbox is None:
                reply.set_result({**_CLOSED, "view": self._view})
            else:
                self._inbox.put((self, request, reply))
        return reply


def _pass_on(reply: Future, result: Future) -> None:
    reply.set_result(result.result())


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise OSError(f"Cannot use port {port}: {reason}. Give another, or none.") from error
    # Otherwise the body of each reply waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_app(
    token: str, news: Callable[[str], Json], submit: Callable[[Json], Future]
) -> Starlette:
    """`news` gets the revision that a tab has; `submit` gets a request for the desk."""

    async def get_news(request: Request) -> Response:
        return _json(news(request.query_params.get("revision", "")))

    async def post_request(request: Request) -> Response:
        try:
            content = dict(await request.json())
        except (ValueError, TypeError):
            return _json({"problem": "A request is a JSON object."}, 400)
        return _json(await asyncio.shield(asyncio.wrap_future(submit(content))))

    routes = [
        _file("/", assets.read("index.html"), "text/html"),
        *(_file(f"/{name}", text, "text/javascript") for name, text in assets.scripts().items()),
        _file("/style.css", assets.styles(), "text/css"),
        _file("/icon.svg", assets.read("icon.svg"), "image/svg+xml"),
        Route("/news", get_news),
        Route("/request", post_request, methods=["POST"]),
    ]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        middleware=[Middleware(RequireAccess, token)],
        max_body_size=_LARGEST_REQUEST,
    )


def _file(path: str, text: str, media_type: str) -> Route:
    return Route(path, Response(text, headers=_HEADERS, media_type=media_type), methods=["GET"])


def _json(content: Json, status: int = 200) -> Response:
    return Response(
        json.dumps(content, separators=(",", ":")), status, _HEADERS, "application/json"
    )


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


class Launcher:
    """Anyone can read a browser's command line, so it is given a private file that redirects."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._file: Path | None = None

    def open(self) -> None:
        if not _has_screen() or _is_wsl():
            return
        self.tidy()
        # A browser installed as a snap can read the home folder, but not the temporary one.
        folder = Path.home() if os.access(Path.home(), os.W_OK) else None
        descriptor, name = tempfile.mkstemp(".html", "datc-open-", folder)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(
                f'<!doctype html><meta http-equiv="refresh" content="0;url={self._address}">'
            )
        self._file = Path(name)
        # Some launchers return only when the browser is closed.
        threading.Thread(target=webbrowser.open, args=(self._file.as_uri(),), daemon=True).start()

    def tidy(self) -> None:
        if file := self._file:
            self._file = None
            file.unlink(missing_ok=True)


def _is_wsl() -> bool:
    """There the browser is one of Windows, which cannot open a file by its Linux path."""
    return "WSL_DISTRO_NAME" in os.environ or "microsoft" in platform.release().lower()


def _has_screen() -> bool:
    """Without one, Python would start a text browser in the user's terminal."""
    settings = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, settings))
