"""The files that documents were read from, by the names in the corpus's `sources` table."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

import polars as pl

# What a reader appends to a file's name to number its documents: nothing, a part, a line, a sheet.
_ID_SUFFIXES = (r"$", r"#\d+$", r":\d+$", r":[^:]*:\d+$")


def identify_documents(fields: pl.DataFrame, file_names: pl.Series) -> pl.DataFrame:
    """Return each document's `file`, and its `explicit_id`, which is null if a reader made the id.

    An id that a reader made starts with one of `file_names`, so it names the file even where the
    field `file` was dropped, or is a column of the user's own.
    """
    known = file_names.drop_nulls().implode()
    stems = (pl.col("id").str.replace(suffix, "") for suffix in _ID_SUFFIXES)
    stem = pl.coalesce(pl.when(candidate.is_in(known)).then(candidate) for candidate in stems)
    field = pl.col("file").cast(pl.String) if "file" in fields else pl.lit(None, pl.String)
    return fields.select(
        file=pl.coalesce(stem, field), explicit_id=pl.when(stem.is_null()).then("id")
    )


def map_file_names(incoming: Mapping[str, str], stored_names: Collection[str]) -> dict[str, str]:
    """Return the stored name of each incoming file that the model knows by another.

    A name is relative to the input, so `letters/a.txt` is `a.txt` when it is given alone.

    Args:
        incoming: The absolute POSIX path of each incoming file, by its name.
        stored_names: The names of the model's files.
    """
    unclaimed: defaultdict[str, list[str]] = defaultdict(list)
    for name in set(stored_names).difference(incoming):
        unclaimed[_normalize(PurePosixPath(name).name)].append(name)
    renamed = {}
    for name in incoming.keys() - stored_names:
        base_name, path = _normalize(PurePosixPath(name).name), _normalize(incoming[name])
        candidates = unclaimed.get(base_name, [])
        if on_path := [stored for stored in candidates if path.endswith(f"/{_normalize(stored)}")]:
            renamed[name] = max(on_path, key=len)
        elif len(candidates) == 1 and "/" not in name:
            # `1851/will.txt` is not `1850/will.txt` if that still lies beside it.
            ancestors = Path(incoming[name]).parents[1:]
            if not any((directory / candidates[0]).exists() for directory in ancestors):
                renamed[name] = candidates[0]
    return renamed


def _normalize(name: str) -> str:
    return unicodedata.normalize("NFC", name)
