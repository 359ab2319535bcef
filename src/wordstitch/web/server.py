"""The explorer's web server: for its owner alone, and writing only for its own pages."""

import socket
from functools import partial
from urllib.parse import parse_qs

import uvicorn
from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from wordstitch.errors import OptionError, WordstitchError
from wordstitch.options import require_range
from wordstitch.web import responses
from wordstitch.web.authentication import AuthenticationMiddleware
from wordstitch.web.bench.uploads import TooLarge
from wordstitch.web.credentials import Credentials, matches_secret
from wordstitch.web.pages.teach import READ_ONLY
from wordstitch.web.responses import PAGES
from wordstitch.web.visit import Address
from wordstitch.web.workspace import Workspace

__all__ = ["HOST", "PAGES", "build_app", "build_server", "listen"]

HOST = "127.0.0.1"
_LARGEST_FORM = 1_000_000  # Bytes.
_THREADS = 500  # A visitor who waits for slow work holds one, and must not starve the rest.
_STALE = (
    "This page is from before the explorer was last started. Check the form, and send it again."
)


def build_app(workspace: Workspace, credentials: Credentials) -> Starlette:
    in_thread = partial(
        to_thread.run_sync, limiter=CapacityLimiter(_THREADS), abandon_on_cancel=True
    )

    def address_of(request: Request, form: bytes = b"") -> Address:
        typed = parse_qs(request.url.query) | parse_qs(form.decode(errors="replace"))
        return Address(request.url.path, typed, workspace)

    async def get(request: Request) -> Response:
        return await in_thread(responses.page, workspace, address_of(request))

    async def complete(request: Request) -> Response:
        return JSONResponse(await in_thread(responses.completions, workspace, address_of(request)))

    async def post(request: Request) -> Response:
        _require_own_page(workspace, request)
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_FORM:
                raise HTTPException(413, f"A form can have {_LARGEST_FORM:,} bytes.")
        address = address_of(request, body)
        is_signed = _passes_csrf_check(workspace, request, address.text("token"))
        address = address.changed(token=None)
        if not is_signed:  # The page is shown again, so that nothing typed is lost.
            return await in_thread(responses.page, workspace, address, _STALE, 403)
        return await in_thread(responses.act, workspace, address)

    async def upload(request: Request) -> Response:
        _require_own_page(workspace, request)
        is_signed = _passes_csrf_check(workspace, request, request.headers.get("x-token", ""))
        if not workspace.is_folder or not is_signed:
            return JSONResponse({"error": "The upload was refused. Load the page again."}, 403)
        folder, name = (request.query_params.get(key, "") for key in ("folder", "name"))
        size = int(request.headers.get("content-length", 0))
        try:
            stored = await workspace.uploads.receive(folder, name, size, request.stream())
        except (WordstitchError, ClientDisconnect) as error:
            return JSONResponse({"error": str(error)}, 413 if isinstance(error, TooLarge) else 400)
        return JSONResponse({"folder": stored})

    def refuse(request: Request, error: Exception) -> Response:
        address = Address("", {}, workspace)
        if not isinstance(error, HTTPException):
            fault = "This is a fault in wordstitch. The terminal has the details."
            return responses.problem(address, "That did not work", fault, 500)
        title = "No such page" if error.status_code == 404 else "Refused"
        return responses.problem(address, title, error.detail, error.status_code)

    routes = [Route(path, get) for path in [*PAGES, *responses.bench_pages(workspace)]]
    routes += [Route(path, post, methods=["POST"]) for path in responses.ACTIONS]
    routes += [Route("/upload", upload, methods=["POST"]), Route("/complete", complete)]
    static = Mount("/static", StaticFiles(packages=[("wordstitch.web", "static")]))
    # Another site could point a name of its own at 127.0.0.1 to read the corpus.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    return Starlette(
        routes=[*routes, static],
        middleware=[hosts, Middleware(AuthenticationMiddleware, credentials)],
        exception_handlers={HTTPException: refuse, Exception: refuse},
    )


def _require_own_page(workspace: Workspace, request: Request) -> None:
    """Any site can make a browser post here, but none can forge the origin or read the token."""
    if not workspace.can_write:
        raise HTTPException(403, READ_ONLY)
    origin = request.headers.get("origin")
    is_script = origin is None and request.state.has_access_token
    if not is_script and origin != f"http://{request.headers['host']}":
        raise HTTPException(403, "Only the explorer's own pages can change anything.")
    if request.url.path not in (*PAGES, *responses.bench_pages(workspace), "/upload"):
        raise HTTPException(403, "To learn a model here, serve a folder and not one model.")


def _passes_csrf_check(workspace: Workspace, request: Request, csrf_token: str) -> bool:
    """A browser adds the cookie to any request, but never the access token."""
    return request.state.has_access_token or matches_secret(csrf_token, workspace.csrf_token)


def listen(port: int) -> socket.socket:
    require_range("port", port, 0, 65535)
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise OptionError(
            f"Port {port} is in use or not allowed. Give another with --port, or 0 for any."
        ) from error


def build_server(workspace: Workspace, credentials: Credentials) -> uvicorn.Server:
    config = uvicorn.Config(
        build_app(workspace, credentials),
        log_level="warning",
        access_log=False,  # It would record `?token=`.
        proxy_headers=False,  # A cookie is checked against the client's real socket address.
        ws="none",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)
