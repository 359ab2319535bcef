"""CQL, the query language of the Corpus Workbench (Christ 1994) and of Sketch Engine."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from wordstitch.errors import suggestion
from wordstitch.query.cql_detection import STRING, reject_unsupported_syntax
from wordstitch.query.pattern import (
    ATTRIBUTES,
    Boundary,
    Case,
    Choice,
    Either,
    Every,
    Not,
    Pattern,
    Repeat,
    Sequence,
    Test,
    iter_conditions,
)
from wordstitch.query.refusals import MOST_REPEATS, Malformed
from wordstitch.query.regexes import specifies_case

_GRAMMAR = rf"""
?query: choice _WITHIN_SENTENCE? ";"?
?choice: sequence ("|" sequence)*
?sequence: element+
?element: repeat | BOUNDARY -> boundary
?repeat: atom (TIMES | RANGE)?
?atom: "[" either "]" | "[" "]" -> any | STRING FLAGS? -> quoted | "(" choice ")"
?either: every ("|" every)*
?every: unary ("&" unary)*
?unary: NAME (IS | IS_NOT) STRING FLAGS? -> test | "!" unary -> negation | "(" either ")"
IS: "="
IS_NOT: "!="
TIMES: /[?*+]/
RANGE: /\{{\s*([0-9]+\s*(,\s*[0-9]*\s*)?|,\s*[0-9]+\s*)\}}/
NAME: /\w+/
STRING: /{STRING}/s
FLAGS: /(%[cd]+)+/
BOUNDARY: /<\/?s\s*>/
_WITHIN_SENTENCE: /within(\s+s|\s*<s\s*\/?>)/
%ignore /\s+/
"""
_EXAMPLE = 'Write CQL like [word="the"] []{0,2} [word="war.*"].'
_TIMES = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_DEEPEST = 30
_PLAIN = re.compile(r"(?:[^\\.^$*+?()\[\]{}|]|\\[^\w<>])*", re.DOTALL)
_ALIASES = {"pos": "tag", "upos": "tag", "deprel": "relation", "lc": "word", "form": "word"}


def parse_cql(text: str, phrase: Callable[[str], Pattern]) -> Pattern:
    """`phrase` gives the pattern of plain words in quotation marks."""
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        reject_unsupported_syntax(text)
        raise _malformed(text, error) from None

    def build(node: Any, depth: int) -> Any:
        if depth > _DEEPEST:
            raise Malformed(text, 0, f"it is nested over {_DEEPEST} deep", "Make it simpler.")
        parts = [build(one, depth + 1) if isinstance(one, Tree) else one for one in node.children]
        match node.data:
            case "choice":
                return Choice(tuple(parts))
            case "sequence":
                return Sequence(tuple(parts))
            case "repeat":
                return Repeat(parts[0], *_repetitions(text, parts[1]))
            case "either":
                return Either(tuple(parts))
            case "every" | "any":
                return Every(tuple(parts))
            case "negation":
                return Not(parts[0])
            case "boundary":
                return Boundary(is_start="/" not in parts[0])
            case "quoted":
                word = _build_test("word", *parts)
                if word.kind == "literal" and word.value.strip():
                    return _copy_flags(word, phrase(word.value))
                return word
        test = _build_test(_attribute(text, parts[0]), *parts[2:])
        return test if parts[1] == "=" else Not(test)

    pattern = build(tree, 0)
    if not any(iter_conditions(pattern)):
        raise Malformed(text, 0, "it has no token", "Write <s> [] for a sentence's first token.")
    return pattern


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="query", parser="lalr")


def _build_test(attribute: str, string: str, flags: str = "") -> Test:
    value, source_text = string[1:-1], f"{attribute}={string}{flags}"
    case: Case = "any" if "c" in flags else "exact" if specifies_case(value) else "default"
    if _PLAIN.fullmatch(value):
        literal = re.sub(r"\\(.)", r"\1", value) if "\\" in value else value
        return Test(attribute, "literal", literal, source_text, case, "d" in flags)
    return Test(attribute, "regex", value, source_text, case, "d" in flags)


def _copy_flags(source: Test, pattern: Pattern) -> Pattern:
    """Return `pattern` with the rules of `source` for case and diacritics on all its tokens."""
    match pattern:
        case Sequence(items) | Choice(items):
            return replace(pattern, items=tuple(_copy_flags(source, item) for item in items))
        case Test():
            return replace(pattern, case=source.case, ignore_diacritics=source.ignore_diacritics)
    return pattern


def _attribute(text: str, name: Token) -> str:
    typed = name.lower()
    if typed in ATTRIBUTES:
        return typed
    hint = f" Here it is {_ALIASES[typed]!r}." if typed in _ALIASES else ""
    remedy = f"The attributes are {', '.join(ATTRIBUTES)}.{hint or suggestion(typed, ATTRIBUTES)}"
    fault = f"there is no attribute {str(name)!r}"
    raise Malformed(text, name.start_pos or 0, fault, f"{remedy} {_EXAMPLE}")


def _repetitions(text: str, written: Token) -> tuple[int, int | None]:
    if written in _TIMES:
        return _TIMES[written]
    first, last = ([end.strip() for end in written[1:-1].split(",")] * 2)[:2]
    least, most = int(first or 0), int(last) if last else None
    if max(least, most or 0) > MOST_REPEATS:
        fault = f"a token can be repeated at most {MOST_REPEATS} times"
        raise Malformed(text, written.start_pos or 0, fault, "Use * or + for any number.")
    if most is not None and most < least:
        fault = f"{written} has the larger number first"
        raise Malformed(text, written.start_pos or 0, fault, f"Write {{{most},{least}}}.")
    return least, most


def _malformed(text: str, error: UnexpectedInput) -> Malformed:
    at, remedy = error.pos_in_stream or 0, _EXAMPLE
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return Malformed(text, len(text), "it ends too soon", f"Close each bracket. {remedy}")
    if text[at] in "\"'“„" and text[:at].rstrip().endswith("=") and text.count(text[at]) % 2:
        return Malformed(text, at, "this quotation mark is not closed", remedy)
    if text[:at].rstrip().endswith("="):
        remedy += " If the shell took the quotation marks, use single ones: [word='the']."
        return Malformed(text, at, "a value needs quotation marks", remedy)
    if "=" not in text:
        remedy += r" To find a bracket or a quotation mark itself, put \ before it."
    return Malformed(text, at, f"{text[at]!r} cannot come here", remedy)
