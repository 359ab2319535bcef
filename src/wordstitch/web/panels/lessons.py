"""The four editors of the teaching page, and how each turns its form into a lesson."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from wordstitch.errors import OptionError
from wordstitch.figures.arcs import arc_diagram
from wordstitch.lessons.tables import CLASS_COLUMN
from wordstitch.model import Model, is_token
from wordstitch.query.concordance import concordance
from wordstitch.query.matches import Matches
from wordstitch.web.bench.drafts import Drafts
from wordstitch.web.bench.sentence_drafts import join_forms, load_saved_sentence, save_sentence
from wordstitch.web.layout import Content, Row
from wordstitch.web.panels.meaning import sense_filter, sense_table
from wordstitch.web.visit import Visit

_LINES, _SPAN, _LEAST_NAMES = 12, 12, 3
_EXAMPLE_WORDS, _TICKED = 16, 5
_MOST_FORMS, _LONGEST_SENTENCE, _PICKS = 60, 100, 8
# Those of Universal Dependencies, offered as the user types. Any others can be typed.
_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_RELATIONS = (
    "acl advcl advmod amod appos aux case cc ccomp compound conj cop csubj det discourse expl "
    "fixed flat iobj mark nmod nsubj nummod obj obl parataxis punct root vocative xcomp"
)


def _word(visit: Visit) -> str:
    if not is_token(visit.model, visit.query):
        visit.explorer.uses(visit.query)  # A misspelling gets its suggestion.
        raise OptionError(
            f"A lesson is about one word, and {visit.query!r} is a phrase or a pattern."
        )
    return visit.explorer.key(visit.query)


def _one_line(text: str) -> str:
    return " ".join(text.split())


# Senses


def sense_editor(visit: Visit, drafts: Drafts) -> Content:
    """Some lines of each current sense, so that a rare one is among them, after those marked."""
    word, senses = _word(visit), sense_table(visit)
    seed, sampled = visit.number("seed") or 0, []
    rng = np.random.default_rng(seed)
    for row in senses.iter_rows(named=True):
        starts = visit.explorer.uses(word, where=visit.where, sense=sense_filter(row)).starts
        sampled += rng.permutation(starts)[: max(_LINES // len(senses), 2)].tolist()
    marked_positions = _get_marked_positions(visit, word)
    earlier_positions = [position for position in marked_positions if position not in sampled]
    lines = _quoted(visit, earlier_positions + sampled)

    applied = drafts.applied.rows["senses"].filter(word=word)["text", "sense"]
    draft = drafts.table("senses", word)
    draft_senses = {} if draft is None else dict(draft["text", "sense"].iter_rows())
    saved_senses = dict(applied.iter_rows()) | draft_senses
    names = list(dict.fromkeys([*applied["sense"], *draft_senses.values()]))
    picked = [
        str(names.index(saved_senses[text]) + 1) if text in saved_senses else ""
        for text in lines["text"]
    ]
    names += [""] * max(_LEAST_NAMES - len(names), 1)
    while visit.texts(f"sense-{len(names) + 1}"):  # A lesson was removed since the form was shown.
        names.append("")
    displayed_texts = set(lines["text"])
    other_marks = [item for item in saved_senses.items() if item[0] not in displayed_texts]
    saved_values = {f"sense-{number}": name for number, name in enumerate(names, 1)}
    saved_values |= {
        f"line-{position}": number
        for position, number in zip(lines["position"], picked, strict=True)
    }
    is_saved = all(visit.text(field) in ("", value) for field, value in saved_values.items())
    return Content(
        lines.with_columns(picked=pl.Series(picked, dtype=pl.String)),
        style="mark_senses",
        note="Name two senses or more, and mark about three lines of each. Pass over unclear ones.",
        empty="The word has no use in this subcorpus.",
        is_data=False,
        extra={
            "names": names,
            "next_seed": seed + 1,
            "other_marks": other_marks,
            "is_saved": is_saved,
        },
    )


def _get_marked_positions(visit: Visit, word: str) -> list[int]:
    """Return the positions of `word` for which the request has a `line-POSITION` parameter."""
    starts = visit.explorer.uses(word).starts
    suffixes = [name.removeprefix("line-") for name in visit.parameters if name.startswith("line-")]
    return [
        int(text)
        for text in suffixes
        if text.isdecimal() and len(text) < 18 and int(text) in starts
    ]


def _quoted(visit: Visit, positions: list[int]) -> pl.DataFrame:
    rows = concordance(
        Matches.of_tokens(visit.explorer.corpus, np.array(positions, np.int64)), _SPAN
    )
    texts = [_one_line("".join(parts)) for parts in rows["left", "word", "right"].iter_rows()]
    return rows.with_columns(text=pl.Series(texts, dtype=pl.String))


def _save_senses(visit: Visit, drafts: Drafts) -> None:
    word = _word(visit)
    positions = _get_marked_positions(visit, word)
    names = [_one_line(visit.text("sense-" + visit.text(f"line-{at}"))) for at in positions]
    if not positions:
        raise OptionError("No line is marked. Choose a sense beside a few of them.")
    if not all(names):
        raise OptionError(
            "A line is marked with a sense that has no name. Name it, above the lines."
        )
    rows = pl.DataFrame({"word": word, "sense": names, "text": _quoted(visit, positions)["text"]})
    if (saved := drafts.table("senses", word)) is not None:
        rows = pl.concat([saved, rows])
    rows = rows.unique("text", keep="last", maintain_order=True)
    is_taught = "taught" in sense_table(visit)["verdict"]
    if rows["sense"].str.to_lowercase().n_unique() < 2 and not is_taught:
        raise OptionError("A word needs two senses or more. Name another, and mark its lines.")
    drafts.save_table("senses", word, rows)


# Forms


def form_editor(visit: Visit, drafts: Drafts) -> Content:
    rows = visit.model.forms(_word(visit), top=_MOST_FORMS)
    saved = (drafts.table("form", word) for word in rows["word"])
    typed = [
        old if new is None else new["lemma"][0]
        for old, new in zip(rows["lemma"], saved, strict=True)
    ]
    return Content(
        rows.with_columns(typed=pl.Series(typed)),
        style="move_form",
        note="Give a form another word's lemma to move it there, or itself to set it apart.",
        is_data=False,
    )


def _save_forms(visit: Visit, drafts: Drafts) -> None:
    moved = {}
    for number in range(_MOST_FORMS + 1):
        word, lemma = (_one_line(visit.text(f"{name}-{number}")) for name in ("word", "lemma"))
        if word and lemma:
            word, forms = visit.explorer.key(word), visit.model.forms(word)
            is_same = visit.explorer.key(lemma) in forms.filter(word=word)["lemma"]
            if not is_same or drafts.table("form", word) is not None:
                moved[word] = lemma
    if not moved:
        raise OptionError("No lemma was changed. Type another beside the form to move.")
    for word, lemma in moved.items():
        drafts.save_table("form", word, pl.DataFrame({"word": [word], "lemma": [lemma]}))


# Classes


def class_editor(visit: Visit, drafts: Drafts) -> Content:
    name = visit.explorer.classes.row(visit.text("name"))["class"]
    members, saved = visit.explorer.members(name), drafts.table("class", name)
    if saved is None and (applied := drafts.read_applied_table("class", name)) is not None:
        # `add` renumbers the classes, so the lesson may be about another one.
        saved = applied if applied["word"].is_in(members["word"].implode()).all() else None
    rows = members.head(_EXAMPLE_WORDS)
    ticked = visit.texts("word") or (
        _choose_example_words(visit, name) if saved is None else saved["word"].to_list()
    )
    return Content(
        rows,
        style="name_class",
        note="Tick a few words that are nearly always of this kind. The name follows these words.",
        is_data=False,
        extra={
            "words": list(dict.fromkeys([*rows["word"], *ticked])),
            "ticked": ticked,
            "tag": "" if saved is None else saved["tag"][0],
            "tags": _TAGS.split(),
        },
    )


def _choose_example_words(visit: Visit, name: str) -> list[str]:
    """Return common words of class `name`, some from each of its leaf classes, so all are named."""
    vocabulary, leaves = visit.explorer.corpus.vocabulary, visit.explorer.classes.leaves(name)
    words = []
    for leaf in leaves:
        rows = visit.explorer.members(leaf)
        totals = vocabulary.counts[vocabulary.ids(rows["word"])]
        typical = rows.filter(3 * rows["count"].to_numpy() > 2 * totals)["word"]
        words += typical.head(math.ceil(_TICKED / len(leaves))).to_list()
    return words


def _save_class(visit: Visit, drafts: Drafts) -> None:
    name, tag = (
        visit.explorer.classes.row(visit.text("name"))["class"],
        _one_line(visit.text("tag")),
    )
    if not tag or not visit.texts("word"):
        raise OptionError("Give the class a name, and tick at least one of its words.")
    rows = pl.DataFrame({"word": visit.texts("word"), "tag": tag, CLASS_COLUMN: name})
    drafts.save_table("class", name, rows)


# Sentences


def picks(visit: Visit) -> Content:
    rows = visit.explorer.heavy(visit.model.annotate, pick=_PICKS)
    texts = [join_forms(one.to_dicts()) for one in rows.partition_by("sentence")]
    return Content(
        pl.DataFrame({"sentence": texts}),
        ["sentence"],
        {"sentence": lambda _, text: visit.again(text=text, saved=None)},
        note="They hold common words and constructions that the lessons lack so far.",
        is_data=False,
    )


def _predict_sentence(visit: Visit) -> list[Row]:
    """Return the model's analysis of the first sentence of `text`, a row for each word."""
    rows = visit.explorer.once(_parsed, visit.model, visit.text("text"))
    if len(rows) > _LONGEST_SENTENCE:
        raise OptionError(
            f"Here a sentence can have {_LONGEST_SENTENCE} tokens. Take a shorter one."
        )
    return [{"tag": None, "relation": None} | row for row in rows.to_dicts()]


def _sentence(visit: Visit, drafts: Drafts) -> list[Row]:
    """Return the submitted analysis, else the saved one, else the model's prediction."""
    predicted = _predict_sentence(visit)
    words = load_saved_sentence(drafts, predicted) or [*map(dict, predicted)]
    for word, prediction in zip(words, predicted, strict=True) if visit.texts("edited") else ():
        submitted: Row = {
            name: _one_line(visit.text(f"{name}-{word['id']}")) or None
            for name in ("tag", "relation")
        }
        submitted["head"] = visit.number(f"head-{word['id']}")
        if (submitted["head"] or 0) > len(words) or submitted["head"] == word["id"]:
            raise OptionError(f"{word['form']!r} must depend on another word of the sentence.")
        # A form from before the first save, as in a second tab, contributes only its edits.
        is_prefilled = bool(visit.texts("prefilled"))
        word |= {
            name: value
            for name, value in submitted.items()
            if not (is_prefilled and value == prediction[name])
        }
    return words


def _parsed(model: Model, text: str) -> pl.DataFrame:
    rows = model.parse([text])
    return rows.filter(pl.col("sentence") == rows["sentence"].min())


def diagram(visit: Visit, drafts: Drafts) -> Content:
    words = _sentence(visit, drafts)
    tags = [[*filter(None, (word["tag"], word["relation"]))] for word in words]
    forms, heads = [word["form"] for word in words], [word["head"] or 0 for word in words]
    chart = arc_diagram(forms, heads, tags, [0] * len(words))
    extra = {"text": " ".join(forms)}
    return Content(
        pl.DataFrame({"form": forms}), style="arcs", chart=chart, is_data=False, extra=extra
    )


def sentence_editor(visit: Visit, drafts: Drafts) -> Content:
    return Content(
        style="correct_sentence",
        note="All that is filled in is taught as correct. Leave blank what you are unsure of.",
        extra={
            "words": _sentence(visit, drafts),
            "is_prefilled": not load_saved_sentence(drafts, _predict_sentence(visit)),
            "tags": _TAGS.split(),
            "relations": _RELATIONS.split(),
        },
    )


def _save_sentence(visit: Visit, drafts: Drafts) -> None:
    save_sentence(drafts, _sentence(visit, drafts), _predict_sentence(visit))


SAVERS: dict[str, Callable[[Visit, Drafts], None]] = {
    "senses": _save_senses,
    "form": _save_forms,
    "class": _save_class,
    "sentence": _save_sentence,
}
