"""Telling CQL from a plain query, and naming the parts of CQL that are not supported."""

import re
from collections.abc import Callable

from wordstitch.query.refusals import Malformed

STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[“„](?:\\.|[^“”\\])*[“”]|‘(?:\\.|[^’\\])*’"""
"""A regex for a CQL string with its quotation marks."""

_TOKEN_START = r"""["“„\[]|['‘]\S.*['’]"""
_LABEL = r"(?<![\w:\\])\w+:"
_CQL = re.compile(
    "|".join(
        [
            r'^[\s(]*(?:\[|["“„].*["”“])',
            r"(?<!\\)\[[\s!(]*(?:\]|\w+\s*!?=)",
            # A single-quoted string before CQL syntax or the end: not `'tis`, nor `'tis 'twas`.
            r"""^[\s(]*['‘](?!\s)(?:\\.|[^'’\\])+(?<!\s)['’]"""
            r"""(?:\s*(?:$|[\[("“|)?*+{%<;]|::|['‘]\S.*['’]|\w+:\S)|\s+!?(?:within|containing)\b)""",
            rf"^[\s(]*(?:{_LABEL}|\d+:\s|@\d?:?|\w+\s*!?=[\s(]*)(?:{_TOKEN_START})",
            rf"^[\s(]*(?:MU[\s(]*)?(?<=\()\s*(?:meet|union)[\s(]+(?:{_TOKEN_START}|meet|union)",
            rf"^(?:(?:MU|TAB)[\s(]*|\(\?\w+\)\s*|/\w+)(?:{_TOKEN_START})",
        ]
    ),
    re.DOTALL,
)
_STRUCTURE_TAG = re.compile(r"(?<![\\<])</?(\w+)(?:\s+\w+\s*!?=[^<>]*)?\s*/?>")
_COMMON_STRUCTURES = ("s", "p", "doc", "text")

_USE_GAP = 'Write a gap, as in "civil" []{0,3} "war", or use --near.'
_USE_WHERE = "Use --where to choose documents; a match always lies within one sentence."
_USE_OPTIONS = "Use the options --top, --sort and --span."
# Each regex is searched for in the query with its strings masked as "___".
_UNSUPPORTED_SYNTAX = (
    (r"\bmeet\b", "the operator `meet`", _USE_GAP),
    (r"\bunion\b", "the operator `union`", "Write | between alternatives."),
    (r"^\s*(?:MU|TAB)\b", "an `MU` or `TAB` query", _USE_GAP),
    (r"::|&\s*\w+\.\w+", "a global constraint (`::`, `& 1.tag`)", "Write each test in its token."),
    (r"\[:", "a look-ahead constraint (`[: :]`)", "Write it as a token."),
    (_LABEL, "a label (`1:`, `a:`)", "Write the tokens without labels."),
    (r"@", "a target marker (`@`)", "Write the token without it."),
    (r"(?:!\s*|\bnot\s+)?\bcontaining\b", "the operator `containing`", _USE_GAP),
    (r"(?:!\s*|\bnot\s+)within\b", "the operator `!within`", _USE_WHERE),
    (r"\bwithin\b(?!\s*(?:s|<s\s*/?>)[\s;]*$)", "`within` anything but a final `s`", _USE_WHERE),
    (r"<s\s*/>(?![\s;]*$)|^\s*<s\s*/>", "a whole structure (`<s/>`)", "Write <s> []+ </s>."),
    (r"<(?!/?s\s*/?>)/?\w[^<>]*>", "a structure other than `<s>` and `</s>`", _USE_WHERE),
    (r"%[cd]*[^\Wcd]", "a flag other than `%c` and `%d`", r"Write \ before a regex operator."),
    (r"\b(?:cut|expand|sort|show)\b", "a `cut`, `expand`, `sort` or `show` clause", _USE_OPTIONS),
    (r"\b(?:contains|matches)\b", "a feature-set operator", "Write a regular expression."),
    (r"!?==|[<>]=|~", "a comparison other than `=` and `!=`", "Write = or != and a value."),
    (r"\(\?\w+\)", "a matching strategy (`(?longest)`)", "Write the query without it."),
    (r"/\w+\[", "a macro", "Write its expansion."),
    (r"\b\w+\((?=[\s\w\"])", "a function", 'Write tests such as [word="war"].'),
    (r'^\s*\w+\s*=\s*[\[("<]', "a named query, or a test outside brackets", 'Write [word="war"].'),
)


def is_cql(text: str, is_token: Callable[[str], bool]) -> bool:
    """Return whether `text` is CQL, supported or not. A tag such as `<num>` can be a token."""
    if _CQL.search(text):
        return True
    has_cql_token = re.search(_TOKEN_START, text)
    return any(
        (has_cql_token or tag[1] in _COMMON_STRUCTURES) and not is_token(tag[0])
        for tag in _STRUCTURE_TAG.finditer(text)
    )


def reject_unsupported_syntax(text: str) -> None:
    """Raise an error that names the first unsupported construct in `text`, if it has one."""
    masked = re.sub(STRING, lambda string: f'"{"_" * (len(string[0]) - 2)}"', text, flags=re.DOTALL)
    for regex, name, hint in _UNSUPPORTED_SYNTAX:
        if construct := re.search(regex, masked):
            raise Malformed(text, construct.start(), f"{name} is not supported", hint)
