"""The scanner's rules in slow, plain Python: on characters, with `re` and `unicodedata`.

It knows the characters of `PIECES`, which are the same in every recent version of Unicode.
"""

import random
import re
import unicodedata

_VISIBLE = """
    a b s U S don t Mr No z ca 1 14 000 é e\u0301 İ ß ʼ ʰ ³ ﬁ ж Ж αβ ב ג ᠠ ա ՞ ك ـ 猫 ٣
    . . . , ' ' ’ " ” ׳ ״ : ; - _ · ! ? … 。 ། « » ( ) [ ] / + < # @ ٫ 👩 🏽 🇸
    www. .com http:// pat@x.org &
"""
PIECES = [
    *_VISIBLE.split(),
    *"      \n\n\r\t\u00a0\u202f\u2028\u2029\u200b\u200c\u200d\u00ad\ufe0f",
]
OPTIONS = [{}, {"apostrophes": "split"}, {"pretokenized": True}, {"word_chars": "-',"}]

_NAME = r"[A-Za-z0-9]+(?:[-._+][A-Za-z0-9]+)*"


def random_texts(seed, count):
    """Each text draws on a few pieces only, so that rare sequences of them occur."""
    rng = random.Random(seed)
    texts = []
    for _ in range(count):
        some = ["a", " ", *(PIECES[int(rng.random() * len(PIECES))] for _ in range(6))]
        texts.append("".join(some[int(rng.random() * len(some))] for _ in range(24)))
    return texts


class Oracle:
    def __init__(self, version, *, apostrophes="keep", pretokenized=False, word_chars=""):
        self.is_new, self.splits = version > 1, apostrophes == "split"
        self.pretokenized = pretokenized
        self.apostrophes = "'’‘´＇" + "׳" * self.is_new
        self.word_chars = word_chars + self.apostrophes * ("'" in word_chars)

    def tokens(self, text):
        self.text, self.quote = text + "   ", None
        found, at = [], 0
        while at < len(text):
            end = at + 1
            if self.kind(at) not in ("space", "format"):
                end = self.token_end(at)
                found.append(text[at:end])
            at = end
        return found

    def kind(self, at):
        character = self.text[at]
        for characters, kind in [
            (self.word_chars + "՞" * self.is_new, "letter"),
            (self.apostrophes, "apostrophe"),
            (".", "dot"),
            (",٫", "comma"),
            ("_·" + "״" * (not self.is_new), "link"),
            ("\u200b\n\r\t", "space"),
            ("🏽", "mark"),
            ("🇸", "flag"),
        ]:
            if character in characters:
                return kind
        category = unicodedata.category(character)
        by_initial = {"L": "letter", "M": "mark", "Z": "space"}.get(category[0], "symbol")
        return {"Nd": "digit", "Cf": "format"}.get(category, by_initial)

    def is_in(self, script, character):
        is_letter = self.is_new and character.isalpha()
        return is_letter and unicodedata.name(character).startswith(script)

    def is_alphabetic(self, character):
        return self.is_new and (character.isalpha() or character in "՞׳") and character != "猫"

    def opens_suffix(self, at):
        return self.text[at] == "\u202f" and self.is_in("MONGOLIAN", self.text[at + 1])

    def token_end(self, at):
        kind = self.kind(at)
        if self.pretokenized:
            while self.kind(at) != "space" or self.opens_suffix(at):
                at += 1
            return at
        if kind in ("letter", "digit", "mark"):
            return self.address_end(at) or self.word_end(at)
        if kind == "apostrophe" and self.is_new:
            self.quote = at if self.kind(at + 1) in ("letter", "digit") else None
        return self.tag_end(at) or self.symbol_end(at)

    def word_end(self, start):
        at, last, last_kind = start, " ", "letter"
        letters = dots = apostrophes = 0
        while True:
            here, ahead = self.text[at : at + 2]
            kind, next_kind = self.kind(at), self.kind(at + 1)
            goes_on = next_kind in ("letter", "digit")
            after_hebrew = self.is_in("HEBREW", last)
            joins_digits = kind in ("dot", "comma") or (self.is_new and here in "'’\u202f")
            if kind in ("letter", "digit"):
                last, last_kind, letters = here, kind, letters + 1
            elif (
                kind in ("mark", "format")
                or self.opens_suffix(at)
                or (joins_digits and last_kind == next_kind == "digit")
                or (kind == "link" and goes_on)
                or (here in '"”״' and after_hebrew and self.is_in("HEBREW", ahead))
            ):
                pass
            elif kind == "apostrophe" and next_kind == "letter":
                if self.splits and not after_hebrew:
                    return at + 1
                apostrophes += 1
            elif kind == "apostrophe" and not goes_on and (apostrophes or after_hebrew):
                return at if self.is_quoted(at) else at + 1
            elif here in ":״" and self.is_alphabetic(last) and self.is_alphabetic(ahead):
                if ahead.isupper() or self.address_end(at + 1):
                    return at
            elif kind == "dot" and last_kind == "letter" and letters == dots + 1:
                if next_kind != "letter" or self.kind(at + 2) in ("letter", "digit", "mark"):
                    return at + bool(dots)
                dots += 1
            else:
                return at
            at += 1

    def is_quoted(self, at):
        return self.quote is not None and not re.search(r"\n[\0- ]*\n", self.text[self.quote : at])

    def symbol_end(self, start):
        at = start + 1
        while True:
            here, kind = self.text[at], self.kind(at)
            is_repeat = here == self.text[start] and (kind in ("dot", "link") or here == "-")
            awaits = (
                self.kind(start) == "flag" if at == start + 1 else self.text[at - 1] == "\u200d"
            )
            if not (
                is_repeat or kind in ("mark", "format") or (awaits and kind in ("flag", "symbol"))
            ):
                return at
            at += 1

    def tag_end(self, start):
        if not (self.is_new and re.compile("#|(?<![A-Za-z0-9])@").match(self.text, start)):
            return None
        if self.kind(start + 1) in ("mark", "format"):
            return None
        at = start + 1
        while self.kind(at) in ("letter", "digit", "mark", "format") or self.text[at] == "_":
            at += 1
        return at if "letter" in map(self.kind, range(start + 1, at)) else None

    def address_end(self, start):
        name = self.is_new and re.compile(_NAME).match(self.text, start)
        if not name:
            return None
        rest = self.text[name.end() :]
        if rest[0] == "@":
            host = re.match(_NAME, rest[1:])
            return name.end() + 1 + host.end() if host and "." in host[0] else None
        if "." not in name[0]:
            return self.url_end(name.end()) if re.match("://[A-Za-z0-9]", rest) else None
        if re.search(r"^www\.|\.(com|org|net|edu|gov)$", name[0]):
            return self.url_end(name.end()) if rest[0] == "/" else name.end()
        return None

    def url_end(self, start):
        url = ""
        for character in self.text[start:]:
            is_legal = "!" <= character <= "~" or self.is_alphabetic(character)
            is_unopened = sum(map((url + character).count, ")]}")) > sum(map(url.count, "([{"))
            if not is_legal or is_unopened or character in '<>"`':
                break
            url += character
        return start + len(url.rstrip(".,;:!?'*([{|"))
