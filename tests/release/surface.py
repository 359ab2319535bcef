"""The interface that the user docs show, as lines of text. Run this file to update `surface.txt`.

It adds each line that the code has and the docs show. `--prune` also removes the lines that the
docs do not show. It never removes a line that the code lacks: that is a breaking change.
"""

import argparse
import dataclasses
import importlib
import inspect
import re
import typing
from functools import cache
from pathlib import Path

import wordstitch
from wordstitch.cli.app import app
from wordstitch.learning.options import LearnOptions
from wordstitch.options import flag as format_flag
from wordstitch.web.server import PAGES

ROOT = Path(__file__).parents[2]
PINNED = Path(__file__).with_name("surface.txt")
PUBLIC_MODULES = [
    "wordstitch",
    "wordstitch.estimators",
    "wordstitch.figures.readout",
    "wordstitch.roles",
    "wordstitch.web",
]
_NEGATIVES = ("--no-", "--empty-")  # cyclopts lists these even when they are turned off.
_DEVELOPER_DOCS = ("developing", "benchmarks")


@cache
def read_pinned():
    return frozenset(PINNED.read_text(encoding="utf-8").splitlines())


@cache
def read_documented_terms():
    """Return the names, flags, values and routes in the code spans and blocks of the user docs."""
    docs, terms = ROOT / "docs", set()
    pages = [
        path
        for path in docs.rglob("*.md")
        if not path.relative_to(docs).parts[0].startswith(_DEVELOPER_DOCS)
    ]
    for page in (ROOT / "README.md", *pages):
        for _, code in re.findall(r"(```|`)(.+?)\1", page.read_text(encoding="utf-8"), re.DOTALL):
            terms.update(re.findall(r"(?<![\w/])/[\w-]*|[\w-]+", code))
    return terms


def is_documented(*terms):
    return read_documented_terms().issuperset(terms)


def is_option_documented(name):
    """docs/api.md says that each flag is also a keyword argument."""
    return is_documented(name) or is_documented(format_flag(name))


def list_interface():
    """Map each line of the interface to whether the user docs show every name in it.

    Each line is one guarantee, so that an addition never changes a line.
    """
    lines = dict(_iter_commands(app, []))
    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in module.__all__:
            lines.update(_iter_python_names([module.__name__, name], getattr(module, name)))
    for group in LearnOptions.groups().values():
        for field in dataclasses.fields(group):
            line = f"learn option {field.name} = {field.default!r}"
            lines[line] = is_option_documented(field.name)
    return lines | {f"route {route}": is_documented(route) for route in PAGES}


def _iter_python_names(path, value):
    # docs/api.md declares the names in `__all__` public. Their members must be shown by name.
    name, is_in_docs = ".".join(path), is_documented(*path[2:])
    yield name, is_in_docs
    if inspect.isclass(value) and issubclass(value, wordstitch.WordstitchError):
        for base in value.__mro__[1:-1]:
            yield f"{name} is a {base.__name__}", is_in_docs and is_documented(base.__name__)
    elif inspect.isclass(value) and not issubclass(value, Warning):
        yield from _iter_parameters(name, value, is_in_docs)
        for member, attribute in vars(value).items():
            if member == "__contains__":  # The docs show it as the `in` operator.
                yield f"{name}.{member}", is_in_docs
                yield from _iter_parameters(f"{name}.{member}", attribute, is_in_docs)
            elif not member.startswith("_"):
                yield from _iter_python_names([*path, member], attribute)
    elif inspect.isfunction(value):
        yield from _iter_parameters(name, value, is_in_docs)


def _iter_parameters(name, function, is_function_in_docs):
    for index, parameter in enumerate(inspect.signature(function).parameters.values()):
        position = "" if parameter.kind >= parameter.KEYWORD_ONLY else f"{index}: "
        if parameter.name != "self":
            is_in_every_call = bool(position) and parameter.default is parameter.empty
            is_named = is_option_documented(parameter.name)
            is_in_docs = is_function_in_docs and (is_in_every_call or is_named)
            yield f"{name}({position}{parameter.replace(annotation=parameter.empty)})", is_in_docs
            # A new default breaks no caller.
            if (required := f"{name}({position}{parameter.name})") in read_pinned():
                yield required, is_in_docs


def _iter_commands(parent, parent_path):
    for name in (name for name in parent if not name.startswith("-")):
        command, path = parent[name], [*parent_path, name]
        prefix = f"$ wordstitch {' '.join(path)}"
        yield prefix, is_documented(*path)
        yield from _iter_commands(command, path)
        if command.default_command is not None:
            for argument in command.assemble_argument_collection():
                if not argument.children:
                    yield from _iter_flags(prefix, argument, is_documented(*path))


def _iter_flags(prefix, argument, is_command_in_docs):
    default = "required" if argument.required else f"default {argument.field_info.default}"
    position = "" if argument.index is None else f" at {argument.index}"
    first, *aliases = argument.names
    for flag in (first, *(alias for alias in aliases if not alias.startswith(_NEGATIVES))):
        is_in_docs = is_command_in_docs and (not flag.startswith("-") or is_documented(flag))
        yield f"{prefix} {flag}{position}: {default}", is_in_docs
        # A new default breaks no caller.
        if (required := f"{prefix} {flag}{position}: required") in read_pinned():
            yield required, is_in_docs
        for choice in _list_choices(argument.hint):
            yield f"{prefix} {flag} {choice}", is_in_docs and is_documented(str(choice))


def _list_choices(hint):
    if typing.get_origin(hint) is typing.Literal:
        return typing.get_args(hint)
    return [choice for inner in typing.get_args(hint) for choice in _list_choices(inner)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prune", action="store_true", help="remove undocumented lines")
    should_prune, interface = parser.parse_args().prune, list_interface()
    lines = {line for line in read_pinned() if interface.get(line, True) or not should_prune}
    lines |= {line for line, is_in_docs in interface.items() if is_in_docs}
    PINNED.write_bytes("".join(f"{line}\n" for line in sorted(lines)).encode())


if __name__ == "__main__":
    main()
