"""`Model`, `learn` and `load`: the public face, which only delegates.

What `similar` does not need is imported lazily, to keep simple queries quick.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from wordstitch.arrays import Floats
from wordstitch.corpus.corpus import CORPUS, Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.corpus.where import WhereOptions
from wordstitch.errors import OptionError, warn
from wordstitch.grammar.grammar import GRAMMAR, Grammar
from wordstitch.grammar.options import SPACES, ParseOptions, require_cosine
from wordstitch.keywords import (
    AddKeywords,
    ChangeKeywords,
    EmbedKeywords,
    FrequencyKeywords,
    KeywordKeywords,
    LearnKeywords,
    ParseKeywords,
    PeriodKeywords,
    SketchKeywords,
    UseKeywords,
)
from wordstitch.neighbours import Neighbourhood, Operand, operands
from wordstitch.options import reject_unknown, require_choice, require_count
from wordstitch.parallel.workers import Listener, start_workers
from wordstitch.query.concordance import Order, PageOptions, page_of_lines
from wordstitch.query.matches import Matches
from wordstitch.query.syntax import Query, query_name, query_texts
from wordstitch.query.word_list import matched_forms, word_list
from wordstitch.store.folder import Folder, names_damage, naming_damage, open_folder
from wordstitch.vectors.space import VECTORS
from wordstitch.vectors.word_vectors import WordVectors
lazy from wordstitch.annotating import annotate
lazy from wordstitch.attributes import ModelAttributes
lazy from wordstitch.change.history import History, query_histories
lazy from wordstitch.change.keyness import rank_keywords
lazy from wordstitch.change.methods import methods_paragraph
lazy from wordstitch.change.options import ChangeOptions, KeywordOptions
lazy from wordstitch.change.ranking import Changes, rank_changes
lazy from wordstitch.citing import bibliography
lazy from wordstitch.corpus.build.encoding import RunReport
lazy from wordstitch.corpus.dividing import (
    FrequencyOptions,
    PeriodOptions,
    divide_corpus,
    frequency_periods,
)
lazy from wordstitch.corpus.periods import Periods
lazy from wordstitch.evaluation import intrinsic, tasks
lazy from wordstitch.exporting import export
lazy from wordstitch.figures.history import plot_history
lazy from wordstitch.figures.notebook import ParseFrame, facts_table
lazy from wordstitch.grammar.parser import InducedParser
lazy from wordstitch.grammar.tables import class_table, main_classes, similar_words
lazy from wordstitch.learning.demo import addresses
lazy from wordstitch.learning.options import LearnOptions
lazy from wordstitch.learning.pipeline import add_to_model, learn_model
lazy from wordstitch.learning.summary import (
    format_merge_counts,
    report_rows,
    report_text,
    summarise,
)
lazy from wordstitch.learning.teaching import teach_model
lazy from wordstitch.lessons.applied import (
    load_class_tags,
    sense_examples,
    taught_layers,
    taught_parser,
    taught_sentences,
)
lazy from wordstitch.lessons.exporting import rescue_lessons
lazy from wordstitch.lessons.lemmas import Lemmas
lazy from wordstitch.lessons.lessons import LESSONS
lazy from wordstitch.parsing import Annotator, parse_rows
lazy from wordstitch.query.frequency import frequency_table
lazy from wordstitch.query.search import search
lazy from wordstitch.readers.formats import InputOptions
lazy from wordstitch.readers.options import NewTextOptions
lazy from wordstitch.readers.reading import Reading
lazy from wordstitch.readers.sources import list_input_paths
lazy from wordstitch.selection import SketchOptions, UseOptions, select_uses, sketch_sides
lazy from wordstitch.senses.inventory import SenseInventory
lazy from wordstitch.slots.filling import fill
lazy from wordstitch.slots.options import SlotOptions
lazy from wordstitch.slots.sketch import sketch
lazy from wordstitch.slots.slot_model import SLOTS, SlotModel
lazy from wordstitch.store.output_policy import guard_outputs
lazy from wordstitch.store.permissions import create_scratch_directory
lazy from wordstitch.store.writing import copy_folder
lazy from wordstitch.syntax.taught.parser import TaughtParser
lazy from wordstitch.vectors.formats.keyed_vectors import keyed_vectors
lazy from wordstitch.vectors.plane import word_plane
lazy from wordstitch.vectors.tokens.embedding import embed, require_npy_path
lazy from wordstitch.vectors.tokens.features import Features, Featuriser

PathLike = str | os.PathLike[str]
Where = str | Sequence[str] | None


@names_damage
class Model:
    """What was learned from one corpus. Get one from `learn` or `load`.

    A `word` is a query, such as `"civil rights"`, `"immigra*"` or CQL, or a list that stands for
    any of them; `where` chooses documents, as in `["gender=F", "year=1840..1869"]`. Rows come back
    as a polars DataFrame with the columns that the command of the same name prints; `top=0` returns
    them all.
    """

    def __init__(self, path: PathLike) -> None:
        self._folder = open_folder(Path(path).expanduser())
        self._path = self._folder.path
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._run_report: RunReport | None = None

    def __reduce__(self) -> tuple[type[Model], tuple[str]]:
        """A model pickles as its path."""
        return type(self), (str(self.path),)

    def __deepcopy__(self, memo: object) -> Model:
        """A copy by path would not keep a temporary folder alive."""
        return self

    def __repr__(self) -> str:
        return f"<wordstitch.Model at {self.path}: {', '.join(self._folder.parts)}>"

    def _repr_html_(self) -> str:

        return facts_table(f"wordstitch model {self.path.name}", report_rows(self.info()))

    def __contains__(self, word: str) -> bool:
        """Whether the word has a vector of its own."""
        return self._vectors.find(word) is not None

    @property
    def path(self) -> Path:
        """The model's folder: a temporary one if `learn` was given no output."""
        return self._path

    def info(self, *, verify: bool = False) -> dict[str, Any]:
        """What was read and skipped, the parts, and every option as it was resolved.

        `verify` first checks every file against its checksum; a `ModelError` names damaged ones.
        """
        if verify:
            self._folder.verify()
            if not self._folder.has_checksums:
                warn(
                    "This model was written before there were checksums, so only the sizes of its "
                    "files were checked. A copy made with `Model.save`, or `add`, gets them."
                )
        return summarise(self._folder)

    @property
    def vectors(self) -> Floats:
        """The read-only (n_words, dim) float32 matrix, in the order of `words()`."""
        return self._vectors.space.vectors

    def words(
        self, word: Query | None = None, *, where: Where = None, top: int = 0
    ) -> pl.DataFrame:
        """`word, count, documents` of each form that matches a query, commonest first.

        Without a query, of the words that have a vector.
        """
        require_count("top", top)
        within = self._subcorpus(where)
        if word is not None:
            return matched_forms(self._search(word).within(within), top)
        return word_list(self._vectors.space.vocabulary, self._vectors.corpus, within)[
            : top or None
        ]

    def documents(self) -> pl.DataFrame:
        """`id, year, month, day` and the other fields of each document."""
        return self._corpus.fields.table()

    def vector(self, word: str) -> Floats:
        """The word's float32 vector; else a phrase's weighted mean, or a guess by spelling."""
        return self._vectors.vector(word)

    def embed(
        self,
        inputs: Any,
        output: PathLike | None = None,
        *,
        contextual: bool = False,
        force: bool = False,
        progress: Listener | None = None,
        **options: Unpack[EmbedKeywords],
    ) -> Floats:
        """A float32 row per token of `inputs`, which are as for `learn`.

        `contextual` rows are [left state, word vector, right state]. With `output` the rows are
        streamed to that `.npy` file, and `force` is as for `export`. `options` are the input
        options and `pretokenized`.
        """
        reading = new_text(self, inputs, options)
        target = None if output is None else require_npy_path(Path(output).expanduser())
        with (
            guard_outputs([target], [self.path, *list_input_paths(inputs)], force),
            start_workers(listener=progress) as workers,
        ):
            return embed(self._vectors, reading.tokens(workers), contextual, target)

    def features(self, tokens: Iterable[str]) -> list[Features]:
        """A small dict for each token of one sentence, ready for python-crfsuite."""
        return self._featuriser.features(tokens)

    def similar(
        self,
        word: Operand | None = None,
        *,
        positive: Operand | Iterable[Operand] | None = None,
        negative: Operand | Iterable[Operand] | None = None,
        where: Where = None,
        space: str = "main",
        metric: str = "cosine",
        explain: bool = False,
        top: int = 20,
    ) -> pl.DataFrame:
        """`word, score, count` of the nearest words; `explain` adds their shared `contexts`.

        `word`, and each of `positive` and `negative`, is a query or a vector.
        """
        require_count("top", top)
        require_choice("space", space, ["main", *SPACES, "syntactic"])
        added = operands(positive) if word is None else [word, *operands(positive)]
        taken, around = operands(negative), self._neighbourhood(where)
        lone = added[0] if len(added) == 1 and not taken else None
        if space == "main":
            require_cosine(space, metric)
            rows = around.nearest(around.combined(added, taken), top)
        elif where or not isinstance(lone, str) or around.is_pattern(lone):
            raise OptionError(f"--space {space} takes one word, in the whole corpus. Leave it out.")
        elif space == "syntactic":
            require_cosine(space, metric)
            rows = self._slots.similar(lone, top)
        else:
            rows = similar_words(self._grammar, self._vectors, lone, space, metric, top)
        return around.explained(rows, lone) if explain else rows

    def similarity(self, word: Operand, other: Operand, *, where: Where = None) -> pl.DataFrame:
        """`word, other, score`: the cosine of two queries or vectors."""
        return self._neighbourhood(where).similarity(word, other)

    def analogy(self, a: Query, b: Query, c: Query, *, top: int = 20) -> pl.DataFrame:
        """`word, score` of the answers to: a is to b as c is to what?"""
        return self.similar(positive=[b, c], negative=[a], top=top).drop("count")

    def to_gensim(self) -> Any:
        """A copy of the vectors as gensim's `KeyedVectors`, with the counts."""
        return keyed_vectors(self._vectors.space)

    def map(self, *, top: int = 1000) -> pl.DataFrame:
        """`word, count, x, y, class`: the commonest words in the unit square, near their like."""
        rows = word_plane(self._vectors.space, top, self._folder.manifest["seed"])
        if GRAMMAR.name not in self._folder.parts:
            return rows.with_columns(pl.lit(None, pl.String).alias("class"))
        return rows.with_columns(main_classes(self._grammar, rows["word"]))

    def lines(
        self,
        word: Query,
        *,
        sort: Order = "corpus",
        seed: int = 0,
        show: str | Sequence[str] | None = None,
        span: int = 10,
        skip: int = 0,
        top: int = 20,
        **options: Unpack[UseKeywords],
    ) -> pl.DataFrame:
        """`document, date, left, word, right, position` and the fields in `show`: verbatim
        matches, with `span` tokens each side.

        `options` are the filters of `wordstitch lines`, such as `near="trade"` or `sense=2`.
        """
        page = {"sort": sort, "seed": seed, "show": show, "span": span, "skip": skip, "top": top}
        return page_of_lines(selected_uses(self, word, options), PageOptions.picked_from(page))

    def count(self, word: Query, **options: Unpack[UseKeywords]) -> int:
        """How many `lines` the query has, with the same filters."""
        return len(selected_uses(self, word, options))

    def sketch(
        self,
        word: Query,
        other: Query | None = None,
        *,
        per_relation: int | None = None,
        top: int | None = None,
        **options: Unpack[SketchKeywords],
    ) -> pl.DataFrame:
        """`relation, word, count, score, label`: collocates with their logDice.

        A second query, or two groups or periods, add `other_count, other_score`, and a contrast
        adds `difference`. `top` is 20, unless `per_relation` says how many collocates to list for
        every relation. `options` are the flags of `wordstitch sketch`.
        """
        settings, slots = SketchOptions.from_keywords(options), self._slots
        queries = [query_texts(query) for query in ([word] if other is None else [word, other])]
        named = [(query_name(one), self._search(one)) for one in queries]
        sides, contrast = sketch_sides(named, settings)
        return sketch(slots, sides, per_relation, top, contrast)

    def fill(
        self,
        query: str | Iterable[str],
        *,
        candidates: Query | None = None,
        distinctive: bool = False,
        top: int | None = None,
    ) -> pl.DataFrame:
        """`word, score, attested, counts`: the fillers of a slot, by log2 probability.

        `query` is `["nsubj=dog", "dobj=man"]`, `"the dog ___ the man"`, or `"the dog [bit] the
        man"` for substitutes. Further gaps add `word_2`, `word_3`, ... `candidates` are words or
        queries, such as `"*ed"`. `distinctive` scores how much likelier a word is here than
        anywhere. `top` is 20, or all of `candidates`.
        """
        return fill(self._slots, query, candidates, distinctive, top, self._search)

    def relations(self) -> pl.DataFrame:
        """`relation, count` of the relations that `sketch`, `fill` and `lines` know."""
        return self._slots.relations.clone()

    def classes(
        self, word: str | None = None, *, level: int | None = None, members: int = 12, top: int = 20
    ) -> pl.DataFrame:
        """`class, parent, size, count, words, frames, affixes, label`; a word adds more."""
        return class_table(self._grammar, word, level, members, top)

    def parse(self, inputs: Any, **options: Unpack[ParseKeywords]) -> pl.DataFrame:
        """`sentence, id, form, head, class, sense, cost, space_after, document` for each token.

        `inputs` are as for `learn`, so a lone string is a path: give a text as `["A text."]`.
        `options` are the flags of `wordstitch parse`. `cost` is the sentence's, in bits. A taught
        model adds `lemma, tag, relation, sense_name`.
        """
        return ParseFrame(pl.concat(parse_in_batches(self, inputs, options)))

    def senses(
        self, word: Query, *, where: Where = None, examples: int = 3, top: int = 20
    ) -> pl.DataFrame:
        """`sense, share, count, class, verdict, cues, similar, attributes, examples, name`."""
        require_count("top", top)
        rows = self._senses.table(self._search(word), examples, self._subcorpus(where))
        if where and rows.is_empty():
            warn("The query has no match in the chosen documents.")
        return rows[: top or None]

    def forms(self, word: str | None = None, *, top: int = 0) -> pl.DataFrame:
        """`word, count, lemma` of a word's inflected forms, or of every word; commonest first."""
        require_count("top", top)
        return self._lemmas.table(word)[: top or None]

    def annotate(
        self,
        *,
        pick: int = 100,
        output: PathLike | None = None,
        force: bool = False,
        progress: Listener | None = None,
    ) -> pl.DataFrame:
        """The sentences most worth correcting, best first, with the model's guesses: `sentence,
        id, form, lemma, tag, head, relation, class, space_after, sent_id` for each token.

        `output` is a CoNLL-U file to write. Only `force` replaces one that has been changed since.
        """
        target = None if output is None else Path(output).expanduser()
        with (
            guard_outputs([target], [self.path], force),
            start_workers(listener=progress) as workers,
        ):
            return annotate(self._folder, self._annotator, pick, target, workers)

    def teach(
        self,
        *lessons: PathLike | pl.DataFrame | Sequence[PathLike | pl.DataFrame],
        output: PathLike | None = None,
        top: int = 0,
        progress: Listener | None = None,
    ) -> pl.DataFrame:
        """Learn from CoNLL-U, or from tables of tags, lemmas or senses, and keep those lessons.

        The model changes, on disk and here, unless `output` names a new one. Returns `measure,
        value, baseline, count, word`: the accuracy on the lessons, by cross-validation.
        """
        require_count("top", top)
        target = None if output is None else Path(output).expanduser()
        return teach_model(lessons, self.path, target, progress, self._close)[: top or None]

    def changes(
        self,
        *,
        words: PathLike | Iterable[str] | None = None,
        top: int | None = None,
        progress: Listener | None = None,
        **options: Unpack[ChangeKeywords],
    ) -> pl.DataFrame:
        """The words whose use changed, the largest change first, and then the rest: `word, score,
        low, high, p, q, verdict, when, count, frequency_ratio, gained, lost, caution, frequency_q,
        shifts`.

        `words` is a file or a list of the only queries to test. `top` is 20, or all of `words`.
        `options` are the flags of `wordstitch changes`, such as `by="party"` or `unit="author"`.
        """
        return changes_with_summary(self, words, top, progress, options).rows

    def changes_method(
        self, *, words: PathLike | Iterable[str] | None = None, **options: Unpack[ChangeKeywords]
    ) -> str:
        """A paragraph to cite: the version, corpus and settings behind `changes(**options)`."""
        settings = ChangeOptions.from_keywords(options)
        return methods_paragraph(
            self._corpus, self._vectors.options, settings, is_listed=words is not None
        )

    def history(
        self,
        word: Query,
        *others: Query,
        plot: PathLike | None = None,
        force: bool = False,
        **options: Unpack[FrequencyKeywords],
    ) -> pl.DataFrame:
        """`period, count, per_million, documents, distance, low, high, neighbours, contexts,
        senses, examples`; and `word`, if there are several queries.

        `plot` is a PNG, SVG or PDF file to draw, with `force` as for `export`. `options` are `unit`
        and those of `periods`.
        """
        series, periods = histories(self, [word, *others], options)
        if plot is not None:
            with guard_outputs([path := Path(plot).expanduser()], [self.path], force):
                plot_history(series, periods, path)
        rows = [one.rows.with_columns(word=pl.lit(one.name)) for one in series]
        return pl.concat(rows) if others else series[0].rows

    def frequency(
        self, word: Query, *, top: int = 0, **options: Unpack[FrequencyKeywords]
    ) -> pl.DataFrame:
        """`period, count, per_million, documents, low, high`; `options` as for `periods`.

        `low` and `high` are a 95% interval for `per_million`, by sampling unit.
        """
        require_count("top", top)
        matches, settings = self._search(word), FrequencyOptions.from_keywords(options)
        return frequency_table(matches, frequency_periods(self._corpus, settings))[: top or None]

    def keywords(
        self, *, top: int = 20, progress: Listener | None = None, **options: Unpack[KeywordKeywords]
    ) -> pl.DataFrame:
        """`word, group, count, per_million, other_per_million, log_ratio, documents, p, q,
        significant`: the words that a group uses more than the others do, the surest first.

        `options` are the flags of `wordstitch keywords`, such as `by="party"`.
        """
        require_count("top", top)
        settings = KeywordOptions.from_keywords(options)
        with start_workers(listener=progress) as workers:
            return rank_keywords(self._corpus, settings, top, workers)

    def periods(self, **options: Unpack[PeriodKeywords]) -> pl.DataFrame:
        """`period, documents, tokens`, as cut by `periods`, `width` and `step`, or `by` and
        `groups`."""
        return self._periods(options).table()

    def evaluate(self, *gold: PathLike, task: str | None = None) -> pl.DataFrame:
        """`task, set, measure, value, baseline, coverage` on each gold file.

        Without one: coverage, held-out prediction and stability, each with a `verdict`.
        """
        manifest = self._folder.manifest
        with start_workers() as workers:
            if not gold and task is None:
                options = SlotOptions.picked_from(manifest["options"])
                return intrinsic.evaluate_without_gold(
                    self._corpus, self._vectors, options, manifest["seed"], workers
                )
            return tasks.evaluate(
                [Path(path) for path in gold],
                task,
                workers,
                vectors=self._vectors,
                parsers=lambda: (
                    (self._annotator.induced, self._taught)
                    if self._taught
                    else (self._parser, None)
                ),
                lessons=lambda: taught_sentences(self._folder),
                senses=lambda: self._senses,
                slots=lambda: self._slots,
            )

    def cite(self) -> str:
        """BibTeX for the software, and for the methods behind this model."""
        return bibliography(self.info())

    def export(self, to: str, output: PathLike, *, force: bool = False) -> None:
        """Write the model for another tool; `wordstitch export --help` lists the formats.

        Only `force` replaces a source file of the model, or a file beside or inside `output` that
        wordstitch did not write.
        """
        path = Path(output).expanduser()
        with guard_outputs([path], [self.path], force):
            export(to, path, self._folder, lambda: self._vectors.space, lambda: self._grammar)

    def add(
        self, inputs: Any, *, progress: Listener | None = None, **options: Unpack[AddKeywords]
    ) -> dict[str, int]:
        """Join new text to the model, on disk and here, as if all had been learned at once.

        `inputs` are as for `learn`; `options` are its input and running options. Returns how many
        documents were `added`, `replaced` by an edited version, and `skipped` as already known.
        """
        self._run_report = add_to_model(inputs, self.path, dict(options), progress, self._close)
        self._close()
        self._folder = open_folder(self.path)
        return dict(self._run_report.counts)

    def save(self, output: PathLike, *, force: bool = False) -> None:
        """Write a copy of the model."""
        target = Path(output).expanduser()
        copy_folder(self._folder, target, force=force, at_last=partial(rescue_lessons, target))

    # Each part is opened on first use, and keeps what it has worked out.

    @cached_property
    def _folder(self) -> Folder:
        return open_folder(self._path)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus.of(self._folder)

    @cached_property
    def _vectors(self) -> WordVectors:
        has_text = CORPUS.name in self._folder.parts
        return WordVectors.of(self._folder, self._corpus if has_text else None)

    @cached_property
    def _featuriser(self) -> Featuriser:

        return Featuriser(self._vectors)

    @cached_property
    def _grammar(self) -> Grammar:
        return Grammar(self._folder.part(GRAMMAR), self._corpus)

    @property
    def _grammar_if_any(self) -> Grammar | None:
        return self._grammar if GRAMMAR.name in self._folder.parts else None

    @cached_property
    def _parser(self) -> InducedParser:

        return InducedParser(self._grammar)

    @cached_property
    def _senses(self) -> SenseInventory:

        taught = sense_examples(self._folder), self._lemmas.are_one_word
        parts = self._corpus, self._vectors.space, self._grammar_if_any
        return SenseInventory(*parts, *taught, self._folder.part(VECTORS).facts.get("senses", 1))

    @cached_property
    def _lemmas(self) -> Lemmas:

        return Lemmas(self._folder, self._corpus)

    @cached_property
    def _taught(self) -> TaughtParser | None:

        return taught_parser(self._folder, self._corpus)

    @cached_property
    def _taught_layers(self) -> dict[str, Layer]:

        return taught_layers(self._taught, self._corpus, self._annotator.class_tags)

    @property
    def _annotator(self) -> Annotator:

        induced = self._parser if self._grammar_if_any else None
        tags = load_class_tags(self._folder, self._corpus, self._grammar_if_any)
        return Annotator(self._corpus, induced, self._taught, lambda: self._lemmas.forms, tags)

    @cached_property
    def _slots(self) -> SlotModel:

        return SlotModel(
            self._folder.part(SLOTS),
            self._corpus,
            self._vectors,
            self._grammar_if_any,
            self._taught,
        )

    def _close(self) -> None:
        """Unmap the files, until they are next needed."""
        for name in vars(self).keys() - {"_path", "_scratch", "_run_report"}:
            vars(self).pop(name, None)

    def _search(self, query: Query) -> Matches:

        attributes = ModelAttributes(
            self._corpus,
            lambda: self._grammar,
            lambda: self._senses,
            lambda: self._lemmas.layer,
            lambda name: self._taught_layers.get(name),
        )
        return search(self._corpus, query, attributes)

    def _subcorpus(self, where: Where) -> Subcorpus | None:
        conditions = WhereOptions.from_keywords({"where": where}).where
        return self._corpus.subcorpus(conditions) if conditions else None

    def _neighbourhood(self, where: Where) -> Neighbourhood:
        within = self._subcorpus(where)
        return Neighbourhood(self._vectors, self._search, lambda: self._senses, within)

    def _periods(self, options: Mapping[str, Any]) -> Periods:

        return divide_corpus(self._corpus, PeriodOptions.from_keywords(options))


# For the command line, the explorer and the estimators. These are no part of the public interface.


def word_vectors(model: Model) -> WordVectors:
    return model._vectors


def format_run_report(model: Model) -> str:
    """Return the reading report of the `learn` or `add` that this object has just run."""
    report = model._run_report or RunReport()
    text = report_text(model.info() | report.rows)
    return f"{text}\n{format_merge_counts(report.counts)}" if report.counts else text


def is_token(model: Model, text: str) -> bool:
    vectors = model._vectors
    with naming_damage(lambda: model._folder):
        return vectors.is_token(text)


def selected_uses(model: Model, word: Query, options: Mapping[str, Any]) -> Matches:
    """The matches behind `Model.lines`."""
    filters = UseOptions.from_keywords(options)
    with naming_damage(lambda: model._folder):
        return select_uses(
            model._search(word), filters, model._search, lambda: model._senses, lambda: model._slots
        )


def new_text(model: Model, inputs: Any, options: Mapping[str, Any], *more: str) -> Reading:
    """`inputs` as the model would read them. `more` names other keywords of `options`."""
    reject_unknown(options, [*InputOptions.names(), *NewTextOptions.names(), *more])
    corpus = model._vectors.corpus
    recorded = corpus.facts["options"] if corpus else {}
    return Reading.like_model(inputs, options, model._vectors.tokenizer, recorded)


def parse_in_batches(
    model: Model, inputs: Any, options: Mapping[str, Any]
) -> Iterator[pl.DataFrame]:
    """The rows of `Model.parse`, for input too large to hold."""
    if not (is_taught := LESSONS.name in model._folder.parts):
        model._folder.part(GRAMMAR)  # With neither, there is nothing to parse by.
    reading = new_text(model, inputs, options, "membership")
    membership = ParseOptions.picked_from(options).membership
    with naming_damage(lambda: model._folder):
        yield from parse_rows(
            model._annotator, model._senses, reading, membership, is_taught=is_taught
        )


def changes_with_summary(
    model: Model,
    words: PathLike | Iterable[str] | None,
    top: int | None,
    progress: Listener | None,
    options: Mapping[str, Any],
) -> Changes:

    settings = ChangeOptions.from_keywords(options)
    with naming_damage(lambda: model._folder), start_workers(listener=progress) as workers:
        corpus, vectors, senses = model._corpus, model._vectors, model._senses
        return rank_changes(corpus, vectors, settings, words, top, model._search, senses, workers)


def histories(
    model: Model, queries: list[Query], options: Mapping[str, Any]
) -> tuple[list[History], Periods]:
    """The rows of `Model.history` for each query, with its sense shares as numbers."""
    with naming_damage(lambda: model._folder):
        named = [(query_name(one), model._search(one)) for one in map(query_texts, queries)]
        settings = FrequencyOptions.from_keywords(options)
        return query_histories(named, settings, model._vectors.space, model._senses)


def learn(
    inputs: Any,
    output: PathLike | None = None,
    *,
    force: bool = False,
    progress: Listener | None = None,
    **options: Unpack[LearnKeywords],
) -> Model:
    """Learn a model from a corpus.

    Args:
        inputs: A path to a file, a folder or an earlier model; a DataFrame; or any iterable of
            `Path`s, texts, dicts or token lists.
        output: The folder to write. Without it the model lives in a temporary folder until saved.
        force: Replace a model that is already at `output`.
        progress: Called with a `Progress` as each stage advances.
        options: The flags of `wordstitch learn`, such as `dim=100` or `text_field="body"`.
    """
    settings = LearnOptions.from_keywords(options)

    scratch = None
    if output is None:
        scratch = create_scratch_directory()
        output = Path(scratch.name, "model")
    report = learn_model(inputs, Path(output).expanduser(), settings, force, progress)
    model = Model(output)
    model._scratch, model._run_report = scratch, report
    return model


def load(path: PathLike) -> Model:
    """Open a model. Its arrays are mapped, not read, so this is quick at any size."""
    return Model(path)


def demo(
    output: PathLike | None = None, *, force: bool = False, progress: Listener | None = None
) -> Model:
    """Learn the State of the Union addresses. Needs the `demo` extra."""
    return learn(addresses(), output, force=force, progress=progress)
