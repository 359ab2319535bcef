"""The scanner: where each token of UTF-8 text starts and ends.

The rules are Unicode's (UAX 29, whose WB numbers are cited), tailored as docs/input/tokens.md
says. Each code point has a class and a set of traits, which `characters.py` tabulates. Version 1
of the rules has no traits, no addresses and no regard for quotations.
"""

from wordstitch.arrays import Bytes, Ints
from wordstitch.parallel.kernel import kernel

SPACE, LETTER, DIGIT, MARK, FORMAT, APOSTROPHE, DOT, COMMA, LINK, FLAG, SYMBOL = range(11)
# Traits of letters, then of the marks that may join or open a word.
ALPHABETIC, CAPITAL, HEBREW, MONGOLIAN = 1, 2, 4, 8
MID_LETTER, MID_NUMBER, GERSHAYIM, OPENS_TAG = 16, 32, 64, 128

_EMOJI_JOINER = 0x200D
_NARROW_SPACE = 0x202F
_LONGEST_QUOTATION = 400  # In bytes; an older opening quote was probably an elision, as in 'tis.
_LONGEST_NAME = 128  # Of a host or a mailbox. The limit keeps `a-a-a-...` linear.
_WWW = tuple(int.from_bytes(name) for name in (b"www.", b"WWW."))
_DOMAINS = tuple(int.from_bytes(name) for name in (b".com", b".org", b".net", b".edu", b".gov"))
_SCHEME_END = int.from_bytes(b"://")
_NAME_MARKS = tuple(b".-_+")
_OUTSIDE_URL = tuple(b'<>"`')
_NEVER_LAST_IN_URL = tuple(b".,;:!?'*([{|")
_OPENING, _CLOSING = tuple(b"([{"), tuple(b")]}")


@kernel
def scan(
    text: Bytes,
    classes: Bytes,
    traits: Bytes,
    version: int,
    spaces_only: bool,
    splits: bool,
    starts: Ints,
    ends: Ints,
) -> int:
    """Fill `starts` and `ends` with the byte span of each token, and return their number."""
    found = at = 0
    quote = -1  # Where the single quote stands that is still open.
    while at < len(text):
        point, after = int(text[at]), at + 1
        if point >= 0x80:
            point, after = _decode(text, at)
        kind = classes[point]
        if kind != SPACE and kind != FORMAT:
            if kind == LETTER or spaces_only:
                # Most words are ASCII letters up to a space or a comma, and need no other rule.
                while after < len(text) and 97 <= text[after] <= 122:
                    after += 1
            elif kind == APOSTROPHE and version > 1:
                quote = at if LETTER <= classes[_decode(text, after)[0]] <= DIGIT else -1
            if after >= len(text) or text[after] == 32 or text[after] == 10:
                pass
            elif spaces_only:
                after = _next_space(text, classes, traits, after)
            elif kind == LETTER and text[after] == 44 and classes[44] == COMMA:
                pass
            elif kind <= MARK:
                may_be_address = version > 1 and point < 0x80
                after = _address_end(text, traits, at) if may_be_address else at
                if after == at:
                    after = _word_end(text, classes, traits, at, splits, quote)
            else:
                after = _tag_end(text, classes, at) if traits[point] & OPENS_TAG else at
                if after == at:
                    after = _symbol_end(text, classes, at)
            starts[found], ends[found] = at, after
            found += 1
        at = after
    return found


@kernel
def _decode(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at a byte offset, and the offset after it. The end reads as a space."""
    if at >= len(text):
        return 32, at + 1
    lead = int(text[at])
    if lead < 0x80:
        return lead, at + 1
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> width)
    for following in range(at + 1, at + width):
        point = point << 6 | int(text[following]) & 0x3F
    return point, at + width


@kernel
def _next_space(text: Bytes, classes: Bytes, traits: Bytes, at: int) -> int:
    while True:
        point, after = _decode(text, at)
        if classes[point] == SPACE and not (
            point == _NARROW_SPACE and traits[_decode(text, after)[0]] & MONGOLIAN
        ):
            return at
        at = after


@kernel
def _word_end(text: Bytes, classes: Bytes, traits: Bytes, at: int, splits: bool, quote: int) -> int:
    last, last_point = LETTER, 32
    letters = dots = apostrophes = 0
    while True:
        point, after = _decode(text, at)
        kind = int(classes[point])
        if kind == SPACE and point != _NARROW_SPACE:
            return at
        if LETTER <= kind <= DIGIT:
            last, last_point = kind, point
            letters += 1
        elif kind == SPACE or kind > FORMAT:
            ahead, beyond = _decode(text, after)
            following = classes[ahead]
            goes_on = LETTER <= following <= DIGIT
            in_number = last == DIGIT and following == DIGIT
            before, here, behind = traits[last_point], traits[point], traits[ahead]
            if in_number and (DOT <= kind <= COMMA or here & MID_NUMBER):  # WB11: 1,000.5
                pass
            elif kind == SPACE:  # WB13a: a Mongolian suffix
                if not behind & MONGOLIAN:
                    return at
            elif kind == APOSTROPHE and following == LETTER:  # WB6: don't, l'école
                if splits and not before & HEBREW:
                    return after
                apostrophes += 1
            elif kind == APOSTROPHE and (apostrophes or before & HEBREW) and not goes_on:
                return at if _is_open(text, quote, at) else after  # k'iche', but 'don't'
            elif here & GERSHAYIM and before & behind & HEBREW:  # WB7b
                pass
            elif here & MID_LETTER and before & behind & ALPHABETIC:  # WB6: USA:s
                if behind & CAPITAL or _address_end(text, traits, after) > after:
                    return at
            elif kind == DOT and last == LETTER and letters == dots + 1:  # U.S.
                is_initial = not LETTER <= classes[_decode(text, beyond)[0]] <= MARK
                if following != LETTER or not is_initial:
                    return after if dots else at
                dots += 1
            elif kind != LINK or not goes_on:  # WB13a: new_york
                return at
        at = after


@kernel
def _is_open(text: Bytes, quote: int, at: int) -> bool:
    """Whether a quotation that opened at `quote` reaches `at`, in the same paragraph."""
    if quote < 0 or at - quote > _LONGEST_QUOTATION:
        return False
    lines = 0
    for byte in text[quote:at]:
        lines = lines + 1 if byte == 10 else lines if byte <= 32 else 0
        if lines == 2:
            return False
    return True


@kernel
def _symbol_end(text: Bytes, classes: Bytes, at: int) -> int:
    """One symbol with its modifiers, or a run of the same ASCII mark, such as `...`."""
    first, at = _decode(text, at)
    awaits_partner = classes[first] == FLAG
    while True:
        point, after = _decode(text, at)
        kind = classes[point]
        is_repeat = point == first and (kind in (DOT, LINK) or point == 45)
        if not (is_repeat or MARK <= kind <= FORMAT or (awaits_partner and kind >= FLAG)):
            return at
        awaits_partner = point == _EMOJI_JOINER
        at = after


@kernel
def _tag_end(text: Bytes, classes: Bytes, start: int) -> int:
    """The end of a hashtag or a handle, or `start`. `#1` and the `@s` of `tod@s` are neither."""
    if text[start] == 64 and _is_alphanumeric(text, start - 1):
        return start
    first = at = _decode(text, start)[1]
    has_letter = False
    while True:
        point, after = _decode(text, at)
        kind = classes[point]
        if not (LETTER <= kind <= DIGIT or point == 95 or (MARK <= kind <= FORMAT and at > first)):
            return at if has_letter else start
        has_letter = has_letter or kind == LETTER
        at = after


@kernel
def _address_end(text: Bytes, traits: Bytes, start: int) -> int:
    """The end of a web or e-mail address, or `start`."""
    at, dots = _name_end(text, start)
    if at == start or at - start >= _LONGEST_NAME:
        return start
    if at < len(text) and text[at] == 64:
        end, dots = _name_end(text, at + 1)
        return end if dots else start
    if not dots:
        has_scheme = _packed(text, at, 3) == _SCHEME_END and _is_alphanumeric(text, at + 3)
        return _url_end(text, traits, at) if has_scheme else start
    if _packed(text, start, 4) in _WWW or (at - start > 4 and _packed(text, at - 4, 4) in _DOMAINS):
        return _url_end(text, traits, at) if at < len(text) and text[at] == 47 else at
    return start


@kernel
def _name_end(text: Bytes, start: int) -> tuple[int, int]:
    """The end of ASCII letters and digits with single marks between, and how many were dots."""
    at, dots = start, 0
    while at < len(text) and at - start < _LONGEST_NAME:
        if not _is_alphanumeric(text, at):
            if at == start or text[at] not in _NAME_MARKS or not _is_alphanumeric(text, at + 1):
                break
            dots += text[at] == 46
        at += 1
    return at, dots


@kernel
def _url_end(text: Bytes, traits: Bytes, at: int) -> int:
    """Up to a space, less the punctuation and brackets of the sentence around the address."""
    end, depth = at, 0
    while True:
        point, at = _decode(text, at)
        depth += int(point in _OPENING) - int(point in _CLOSING)
        is_legal = 32 < point < 127 or traits[point] & ALPHABETIC
        if not is_legal or point in _OUTSIDE_URL or depth < 0:
            return end
        if point not in _NEVER_LAST_IN_URL:
            end = at


@kernel
def _is_alphanumeric(text: Bytes, at: int) -> bool:
    return bool(0 <= at < len(text) and (97 <= text[at] | 32 <= 122 or 48 <= text[at] <= 57))


@kernel
def _packed(text: Bytes, at: int, length: int) -> int:
    """A few bytes as one number, to compare with a constant."""
    number = 0
    for byte in text[at : at + length]:
        number = number << 8 | int(byte)
    return number
