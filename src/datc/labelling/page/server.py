"""The local server. Its thread only passes messages; the work is done by whoever calls `serve`."""

import os
import queue
import secrets
import socket
import threading
import time
from concurrent.futures import Future
from functools import partial
from typing import Self

import uvicorn

from datc.labelling.desk import Desk, Json, card
from datc.labelling.page.launch import Launcher
from datc.labelling.page.routes import make_app

_POLL_SECONDS = 1.2  # an open tab asks for news at least this often
_CLOSED = {"problem": "Nothing was recorded: no question is open."}


class Page:
    """A page on a loopback port, any free one by default. It is up until `close`."""

    def __init__(self, port: int = 0) -> None:
        listener = _listen(port)
        token = secrets.token_urlsafe(24)
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
        self._view = card("Getting the first question ready")
        self._work: Json | None = None
        self._last_visit = float("-inf")
        self._inbox: queue.SimpleQueue[tuple[Json, Future]] | None = None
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
        inbox = self._inbox = queue.SimpleQueue()
        reply: Future = Future()
        try:
            self._view, self._work = desk.view, None
            while not desk.finished:
                try:  # on Windows an endless wait would ignore Ctrl-C
                    request, reply = inbox.get(timeout=0.5)
                except queue.Empty:
                    desk.follow()
                    self._view = desk.view
                    continue
                result = desk.submit(request)
                self._view, self._work = desk.view, None
                awaited, reply = reply, Future()
                result.add_done_callback(partial(_pass_on, awaited))
        finally:
            with self._inbox_lock:
                self._inbox = None
            reply.set_result({"problem": "datc was interrupted."})
            while not inbox.empty():
                inbox.get()[1].set_result(_CLOSED)
            if not desk.finished:
                self._view = card("datc has stopped", ["It was interrupted."], final=True)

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
                self._inbox.put((request, reply))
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
