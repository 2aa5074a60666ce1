"""The page's addresses: its files, what to show, and what the person does."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import Future

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from datc.labelling import assets
from datc.labelling.desk import Json
from datc.labelling.page.access import RequireAccess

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
        _file("/page.js", assets.script("page.js"), "text/javascript"),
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
