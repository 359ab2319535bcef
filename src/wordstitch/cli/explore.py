"""The commands that show a model in a browser: `serve` and `report`."""

from pathlib import Path

from wordstitch import roles, web
from wordstitch.cli.output import tell
from wordstitch.cli.parameters import ModelPath, Output, Quiet
from wordstitch.model import load


def serve(
    model: Path | None = None,
    /,
    *,
    port: int = 8000,
    teach: bool = False,
    labeller: Path | None = None,
    quiet: Quiet = False,
) -> None:
    """Learn, explore and teach models in your browser. Only the printed URL opens it.

    ```
    wordstitch serve
    wordstitch serve speeches.model
    ```

    For scripts, `WORDSTITCH_TOKEN` sets the secret that a request passes as `?token=`.

    Args:
        model: A model, which is only read. Or a folder, by default the current one: its start page
            opens the models there, and learns new ones from your files.
        port: The port to listen on; 0 for any free one.
        teach: Let the browser teach the model, which changes it.
        labeller: A role labeller, to try on sentences.
    """

    def announce(address: str) -> None:
        tell(f"Open {address} in a browser. Ctrl-C stops.")

    opened = roles.load(labeller) if labeller else None
    web.serve(model or Path(), port=port, labeller=opened, ready=announce, teach=teach)


def report(model: ModelPath, /, *words: str, output: Output, quiet: Quiet = False) -> None:
    """Write one HTML file on a model that opens offline.

    ```
    wordstitch report speeches.model liberty "civil rights" -o report.html
    ```

    Args:
        words: The words or queries that get a page; by default the five that changed most.
    """
    web.report(load(model), output, words)
