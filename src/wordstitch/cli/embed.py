"""The `embed` command."""

from typing import Annotated, Any

from wordstitch.cli.output import tell
from wordstitch.cli.parameters import Force, Inputs, ModelPath, Output, Quiet, flags, keywords
from wordstitch.cli.progress import progress_bar
from wordstitch.errors import counted
from wordstitch.model import load
from wordstitch.readers.formats import InputOptions


def embed(
    model: ModelPath,
    inputs: Inputs,
    /,
    *,
    output: Output,
    contextual: bool = False,
    pretokenized: bool = False,
    force: Force = False,
    quiet: Quiet = False,
    reading: Annotated[InputOptions | None, flags("Input")] = None,
) -> None:
    """Write a vector for each token of a text, as a .npy file.

    The tokens go to NAME.tokens.txt beside it, one a line.

    ```
    wordstitch embed speeches.model letter.txt --contextual -o letter.npy
    ```

    Args:
        inputs: Files, folders, or `-` for standard input.
        contextual: Put a state of the words on each side around the word's own vector.
        pretokenized: Split at white space only, and take each line as a sentence.
    """
    options: dict[str, Any] = keywords(reading) | {"pretokenized": pretokenized}
    with progress_bar(quiet) as progress:
        rows = load(model).embed(
            inputs, output, contextual=contextual, force=force, progress=progress, **options
        )
    if not quiet:
        tell(f"Saved {output}: {counted(len(rows), 'token')}, {rows.shape[1]} numbers each")
