"""ASGI middleware that answers 403 to any request without the access token or a session cookie."""

from importlib import resources

from anyio import to_thread
from starlette.datastructures import URL, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordstitch.web.credentials import COOKIE_NAME, Credentials, matches_secret
from wordstitch.web.rendering import render
from wordstitch.web.responses import SECURITY_HEADERS

_COOKIE_MAX_AGE = 365 * 24 * 3600  # Seconds.
_MAX_COOKIES = 20  # Each port adds one, and other local servers limit the size of a header.
_STATIC_PATHS = {
    f"/static/{file.name}" for file in (resources.files("wordstitch.web") / "static").iterdir()
}


class AuthenticationMiddleware:
    """Removes `token` from the query string, so the application cannot copy it into a page.

    `request.state.has_access_token` tells the application whether the request carried it.
    """

    def __init__(self, app: ASGIApp, credentials: Credentials) -> None:
        self._app, self._credentials = app, credentials

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"] == "GET" and scope["path"] in _STATIC_PATHS):
            return await self._app(scope, receive, send)
        request = Request(scope)
        name, value = await to_thread.run_sync(
            self._credentials.create_cookie, scope["client"], scope["server"]
        )
        has_token = matches_secret(request.query_params.get("token", ""), self._credentials.token)
        if not has_token and not matches_secret(request.cookies.get(name, ""), value):
            forbidden = HTMLResponse(render("forbidden.html"), 403, SECURITY_HEADERS)
            return await forbidden(scope, receive, send)

        request.state.has_access_token = has_token
        is_navigation = request.headers.get("sec-fetch-mode") == "navigate"
        app = self._app
        if "token" in request.query_params:
            url = request.url.remove_query_params("token")
            scope = {**scope, "query_string": url.query.encode()}
            if is_navigation and request.method == "GET":
                app = RedirectResponse(url, 303, SECURITY_HEADERS)

        async def send_with_credentials(message: Message) -> None:
            if has_token and message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for cookie in _build_cookie_headers(request, name, value):
                    headers.append("set-cookie", cookie)
                if "location" in headers and not is_navigation:  # A script may keep no cookies.
                    target = URL(headers["location"])
                    token = self._credentials.token
                    headers["location"] = str(target.include_query_params(token=token))
            await send(message)

        return await app(scope, receive, send_with_credentials)


def _build_cookie_headers(request: Request, name: str, value: str) -> list[str]:
    """Return the `Set-Cookie` values that set this session cookie and delete the oldest others."""
    response = Response()
    response.set_cookie(name, value, _COOKIE_MAX_AGE, httponly=True, samesite="lax")
    # Browsers list cookies in order of creation.
    other_names = [key for key in request.cookies if COOKIE_NAME.fullmatch(key) and key != name]
    for stale_name in other_names[:-_MAX_COOKIES]:
        response.delete_cookie(stale_name)
    return response.headers.getlist("set-cookie")
