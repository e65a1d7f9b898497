"""Decides who gets in, before a byte of the body is read, and bounds the body of those who do."""

import hmac
import ipaddress
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from models.errors import LipspotError
from service import links
from service.problems import HttpError, problem

PUBLIC_PATHS = ("/", "/docs", "/openapi.json", "/favicon.ico", "/healthz", "/readyz")
PUBLIC_FOLDER = "/static/"
SMALL_BODY_BYTES = 1 << 20
BODY_LIMIT = "lipspot.body_limit"


def is_public(path: str) -> bool:
    return path in PUBLIC_PATHS or path.startswith(PUBLIC_FOLDER)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def allow_body(request: Request, most_bytes: int, refusal: LipspotError) -> None:
    """Set how much of a body this request may have. Only small bodies are allowed otherwise."""
    request.scope[BODY_LIMIT] = (most_bytes, refusal)


class Guard:
    def __init__(self, app: ASGIApp, *, api_key: str | None) -> None:
        self._app = app
        self._api_key = api_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        refusal = _check_key(request, self._api_key) if self._api_key else _check_site(request)
        if refusal:
            return await problem(refusal)(scope, receive, send)

        async def send_unsniffable(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Content-Type-Options"] = "nosniff"
            await send(message)

        too_large = LipspotError("too_large", f"This route takes a body of at most {SMALL_BODY_BYTES:,} bytes.")
        allow_body(request, SMALL_BODY_BYTES, too_large)
        return await self._app(scope, _bounded(request, receive), send_unsniffable)


def _check_key(request: Request, key: str) -> LipspotError | None:
    path = request.scope["path"]
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if is_public(path) or (
        scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode("latin-1"), key.encode())
    ):
        return None
    if request.method == "GET" and links.opens(key, path, request.query_params.get("token", "")):
        return None
    return LipspotError("unauthorized", "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`.")


def _check_site(request: Request) -> LipspotError | None:
    """With no key, only the browser's own headers tell this machine's user from a page on another site."""
    host = request.headers.get("host", "")
    name = re.fullmatch(r"(?:\[(.*)\]|([^:]*))(?::[0-9]*)?", host)
    if not name or not is_loopback(name[1] or name[2] or ""):
        return LipspotError(
            "foreign_host",
            "With no API key, lipspot answers only as localhost. Set LIPSPOT_API_KEY to use another name.",
        )
    origin = request.headers.get("origin")
    foreign_origin = origin is not None and origin.partition("://")[2].lower() != host.lower()
    # An <img>, <script> or <video> on another site sends no Origin.
    embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if foreign_origin or (embedded and not is_public(request.scope["path"])):
        return LipspotError("foreign_origin", "A page on another site may not use this service. Open lipspot's own.")
    return None


def _bounded(request: Request, receive: Receive) -> Receive:
    """Refuse a body as soon as it is announced to be over its limit or, if chunked, gets there."""
    length = request.headers.get("content-length", "")
    announced = int(length) if length.isdecimal() else 0
    received = 0

    def check(size: int) -> None:
        most_bytes, refusal = request.scope[BODY_LIMIT]
        if size > most_bytes:
            raise HttpError(413, refusal)

    async def receive_within_limit() -> Message:
        nonlocal received
        check(announced)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_within_limit
