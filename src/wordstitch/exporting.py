"""Writing a model in another tool's format."""

from collections.abc import Callable
from pathlib import Path

from wordstitch.errors import OptionError
from wordstitch.grammar.formats.brown import write_brown
from wordstitch.grammar.formats.link_grammar import write_link_grammar
from wordstitch.grammar.grammar import Grammar
from wordstitch.lessons.exporting import export_lessons
from wordstitch.lessons.lessons import LESSONS, Lessons
from wordstitch.options import require_choice
from wordstitch.readers.files import uncompressed_name
from wordstitch.store.folder import Folder
from wordstitch.vectors.formats.writers import WRITERS
from wordstitch.vectors.space import Space

_GRAMMAR_WRITERS = {"brown": write_brown, "link-grammar": write_link_grammar}


def export(
    to: str, path: Path, folder: Folder, space: Callable[[], Space], grammar: Callable[[], Grammar]
) -> None:
    """Only the part that is asked for is opened, so lessons outlast damage to any other."""
    require_choice("to", to, [*WRITERS, *_GRAMMAR_WRITERS, LESSONS.name])
    if uncompressed_name(path) != path:
        raise OptionError(f"{path}: exports are not compressed. Leave out {path.suffix}.")
    if to == LESSONS.name:
        export_lessons(Lessons.from_part(folder.part(LESSONS)), path)
    elif to in _GRAMMAR_WRITERS:
        _GRAMMAR_WRITERS[to](grammar(), path)
    else:
        WRITERS[to](space(), path)
