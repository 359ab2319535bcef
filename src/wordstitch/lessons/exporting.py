"""Writing a model's lessons out as they were given."""

import json
import os
import shutil
from itertools import count
from pathlib import Path, PureWindowsPath

from wordstitch.errors import ModelError, OptionError, warn
from wordstitch.lessons.lessons import LESSONS, Lessons, split_suffixes
from wordstitch.store.folder import Folder
from wordstitch.store.manifest import read_manifest
from wordstitch.store.output import write_file
from wordstitch.store.part import Part

_REPLACED, _RESCUED = "replaced", "earlier-lessons"


def export_lessons(lessons: Lessons, folder: Path) -> None:
    """Each under its own name, and a later one of that name as `NAME_2`.

    Those of which nothing counts any more go into a subfolder, where `teach FOLDER` leaves them.
    """
    if folder.exists() and not folder.is_dir():
        raise OptionError(f"{folder} is a file, and lessons go into a folder. Choose another name.")
    targets: dict[Path, bytes] = {}
    taken: set[str] = set()  # In lower case, as some systems compare names.
    for number, (name, data) in enumerate(lessons.files):
        place = folder if any(lessons.in_force(number).values()) else folder / _REPLACED
        # A manifest from elsewhere could name a path, and not a file.
        stem, suffixes = split_suffixes(PureWindowsPath(name).name.rstrip(".") or "lesson")
        target, copy = place / f"{stem}{suffixes}", 1
        while str(target).lower() in taken:
            copy += 1
            target = place / f"{stem}_{copy}{suffixes}"
        taken.add(str(target).lower())
        targets[target] = data
    for target, data in targets.items():
        if os.path.lexists(target) and not (target.is_file() and target.read_bytes() == data):
            raise OptionError(
                f"{target} exists and differs from the lesson of that name, so it may hold later "
                "corrections. Choose another folder."
            )
    for target, data in targets.items():
        with write_file(target) as file:
            file.write(data)


def rescue_lessons(target: Path, replacement: Folder) -> None:
    """Before `--force` replaces a model, write out its lessons, unless the new one has them all.

    The rest can be learned again. Only this part is opened, as damage may be why it is replaced.
    """
    try:
        text, incoming = read_manifest(target)
        entry = json.loads(text)["parts"][LESSONS.name]
    except OSError, ValueError, KeyError, TypeError:
        return
    names = (_RESCUED + f"-{number}" * (number > 1) for number in count(1))
    place = next(target / name for name in names if not os.path.lexists(target / name))
    own = target / LESSONS.name
    try:
        lessons = Lessons.from_part(Part(own, entry, incoming and incoming / LESSONS.name))
    except ModelError:
        if not own.is_dir():
            return
        shutil.copytree(own, place)
    else:
        kept = replacement.parts.get(LESSONS.name)
        if kept and set(lessons.files) <= set(Lessons.from_part(kept).files):
            return
        export_lessons(lessons, place)
    warn(f"The model that is replaced had lessons. They are now in {place}, to teach again.")
