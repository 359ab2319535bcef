"""The limits on a query, and the error that points into one."""

from wordstitch.errors import OptionError

LONGEST_QUERY = 5000  # Characters.
MOST_ALTERNATIVES = 10_000  # In a list.
MOST_REPEATS = 50  # In {m,n}, of a token or within a regular expression.
MOST_TOKENS = 200  # In one alternative, with its repetitions written out.
MOST_REGEXES = 100  # Each is tried on the whole vocabulary. A prefix such as `war*` is not.
MOST_MATCHES = 1 << 27  # They then take two gigabytes.
QUESTION_MARK = r" After a word, ? stands for one letter; write \? for a question mark."
_SHOWN = 70  # Characters before a fault.


class Malformed(OptionError):
    """Shows the query with a mark under the place of its fault."""

    def __init__(self, text: str, at: int, fault: str, remedy: str) -> None:
        first = max(at - _SHOWN, 0)
        shown = "".join(" " if mark.isspace() else mark for mark in text[first:][: _SHOWN + 20])
        super().__init__(
            f"The query cannot be read at character {at + 1}: {fault}.\n"
            f"  {shown}\n  {' ' * (at - first)}^\n{remedy}"
        )

    def __reduce__(self) -> tuple[type[OptionError], tuple[str]]:
        return OptionError, (str(self),)


def too_broad(cause: str) -> OptionError:
    return OptionError(
        f"The query is too broad: {cause}. Give it a word that every match must hold, "
        "or shorter gaps."
    )
