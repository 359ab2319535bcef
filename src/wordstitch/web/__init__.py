"""The explorer and the report.

`pages` and `panels` say what is shown, and hold no analysis of their own; `bench` is all that
writes. An address holds the whole view, and a `Visit` makes every link, so that none loses it.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlencode

from wordstitch.errors import warn
from wordstitch.model import Model, PathLike
lazy from wordstitch.roles import Labeller
lazy from wordstitch.store.output_policy import guard_outputs
lazy from wordstitch.web.credentials import Credentials
lazy from wordstitch.web.explorer import Explorer
lazy from wordstitch.web.offline import write_report
lazy from wordstitch.web.server import HOST, build_server, listen
lazy from wordstitch.web.workspace import Workspace

__all__ = ["report", "serve"]


def serve(
    model: Model | PathLike,
    *,
    port: int = 8000,
    labeller: Labeller | None = None,
    ready: Callable[[str], None] = print,
    teach: bool = False,
) -> None:
    """Run the explorer on 127.0.0.1 until interrupted. `ready` is called with its URL.

    The URL holds the access token: `WORDSTITCH_TOKEN` if that is set, or else a random one.
    `model` can be a path, also that of a folder in which to learn and keep models. A lone model is
    only read, unless the browser may `teach` it.
    """
    place = model if isinstance(model, Model) else Path(model).expanduser()
    workspace = Workspace(place, labeller, teach)
    credentials = Credentials.from_environment(workspace.home.root)
    server = build_server(workspace, credentials)
    with listen(port) as listener:
        query = urlencode({"token": credentials.token})
        ready(f"http://{HOST}:{listener.getsockname()[1]}/?{query}")
        try:
            server.run([listener])
        finally:
            if workspace.can_write and (job := workspace.jobs.running()):
                warn(f"{job.title} goes on. To follow or cancel it, start the explorer again.")


def report(
    model: Model, output: PathLike, words: Sequence[str] = (), *, force: bool = False
) -> None:
    """Write one HTML file that opens offline, with a page for each query or the most changed.

    Only `force` lets it replace a source file of the model.
    """
    listed = [words] if isinstance(words, str) else words
    with guard_outputs([path := Path(output).expanduser()], [model.path], force):
        write_report(Explorer(model), listed, path)
