"""Which existing files a command may replace.

A public call declares its inputs and the outputs that the user named with `guard_outputs`.
`store.output` applies that policy to every file that is written inside the block.
"""

import json
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath

from wordstitch.errors import ModelError, OptionError
from wordstitch.store.input_files import (
    SIGNATURES_KEY,
    compute_signature,
    iter_input_files,
    resolve_input,
)
from wordstitch.store.manifest import Manifest, is_stored_folder, read_manifest
from wordstitch.store.output_registry import is_registered_output
from wordstitch.store.part import Part

_FILE_OPTIONS = ("metadata", "phrases", "spelling_map", "context_dictionary")
_HINT = "Choose another output name, or add --force to replace it."


@dataclass(frozen=True)
class OutputPolicy:
    """The paths that a command reads, models among them, and those that the user named to write."""

    inputs: tuple[Path, ...]
    named_outputs: tuple[Path, ...]
    force: bool

    def check_not_input(self, output: Path) -> None:
        """Raise `OptionError` if `output` is an input, or a source file of an input model."""
        if self.force or not output.is_file():
            return
        status = output.stat()
        # A model's own files are refused when they are opened, even with `force`.
        paths = (resolve_input(path) for path in self.inputs if path not in self._manifests)
        for file in chain.from_iterable(map(iter_input_files, paths)):
            with suppress(OSError):
                if os.path.samestat(file.stat(), status):
                    raise OptionError(f"{output} is an input, and would be overwritten. {_HINT}")
        for model, manifest in self._manifests.items():
            if compute_signature(output) in manifest.get(SIGNATURES_KEY, ()):
                raise OptionError(f"{output} is a source file of {model}. {_HINT}")
        if (owner := self._find_source_name(output)) and not is_registered_output(output.resolve()):
            raise OptionError(f"{output} has the name of a source file of {owner}. {_HINT}")

    def check_replaceable(self, output: Path) -> None:
        """Raise `OptionError` unless the user named `output`, or wordstitch wrote it."""
        self.check_not_input(output)
        if self.force or not output.is_file() or self._is_named(output):
            return
        if not is_registered_output(output.resolve()):
            raise OptionError(
                f"This command also writes {output}, which exists and is not an unchanged output "
                f"of wordstitch. {_HINT}"
            )

    def needs_registration(self, output: Path) -> bool:
        """Whether replacing `output` in a later run will depend on who wrote it."""
        return not self._is_named(output) or self._find_source_name(output) is not None

    def _is_named(self, output: Path) -> bool:
        return output.resolve() in [path.resolve() for path in self.named_outputs]

    def _find_source_name(self, output: Path) -> Path | None:
        """Return the input model that has a source file with the name of `output`, if any."""
        names = {_normalize_name(path.name) for path in (output, output.resolve())}
        return next((model for model, known in self._source_names.items() if names & known), None)

    @cached_property
    def _manifests(self) -> dict[Path, Manifest]:
        models = filter(is_stored_folder, self.inputs)
        return {model: json.loads(read_manifest(model)[0]) for model in models}

    @cached_property
    def _source_names(self) -> dict[Path, set[str]]:
        return {
            model: set(map(_normalize_name, _iter_source_names(model, manifest)))
            for model, manifest in self._manifests.items()
        }


_active_policy: ContextVar[OutputPolicy | None] = ContextVar("output_policy", default=None)


def get_output_policy() -> OutputPolicy | None:
    """Return the policy of the enclosing `guard_outputs`; None while writing internal files."""
    return _active_policy.get()


@contextmanager
def guard_outputs(
    named_outputs: Iterable[Path | None], inputs: Iterable[Path], force: bool = False
) -> Iterator[None]:
    """Protect `inputs`, and any file not in `named_outputs`, from being replaced in the block.

    The named outputs are checked at once, before any work. A nested block adds to the outer one.
    """
    outer = _active_policy.get() or OutputPolicy((), (), False)
    outputs = [path.expanduser() for path in named_outputs if path is not None]
    policy = OutputPolicy(
        tuple(dict.fromkeys([*outer.inputs, *(path.expanduser() for path in inputs)])),
        (*outer.named_outputs, *outputs),
        force or outer.force,
    )
    for output in outputs:
        policy.check_not_input(output)
    token = _active_policy.set(policy)
    try:
        yield
    finally:
        _active_policy.reset(token)


def _iter_source_names(model: Path, manifest: Manifest) -> Iterator[str]:
    """Yield the names of the texts, tables, word lists and lessons that `model` was made from."""
    with suppress(ModelError, KeyError, TypeError):  # Damage is reported by whatever reads it.
        parts = manifest["parts"]
        facts = {name: entry["facts"] for name, entry in parts.items()}
        yield from (lesson["name"] for lesson in facts.get("lessons", {}).get("files", ()))
        for record in (manifest, manifest["tokenizer"], *facts.values()):
            for name in filter(None, map(record.get("options", {}).get, _FILE_OPTIONS)):
                yield from [name] if isinstance(name, str) else name
        if "corpus" in parts:
            incoming = read_manifest(model)[1]
            corpus = Part(model / "corpus", parts["corpus"], incoming and incoming / "corpus")
            yield from corpus.table("sources")["file"].drop_nulls()


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", PurePosixPath(name).name).casefold()
