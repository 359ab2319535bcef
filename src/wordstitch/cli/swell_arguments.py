"""SWELL's `key:value` arguments, translated into the options of `learn`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from wordstitch.errors import OptionError, suggestion, warn
from wordstitch.readers.files import uncompressed_name

_SWITCHES = (
    "unlab-train", "train", "scaleDictBySingVals", "dep-bigram", "kdim-decomp", "sqrt-trans",
    "lowercase", "normalize", "log-trans", "induce-embeds",
)  # fmt: skip
# These ask for what is always done: no random baseline, threads, and diagonal whitening.
_ALWAYS = ("no-random", "parallel", "diagOnlyInverse")
# SWELL's parser knows these too, but its README does not. They are passed over with a warning.
_UNUSED_SWITCHES = (
    "eval", "test", "ngrams", "context-sensitive", "descendingVocab", "sqroot-norm",
    "normalizePCA", "bagofWordsSVD", "prune-stop-symbols", "writeContextMatrix",
)  # fmt: skip
_UNUSED = (*_UNUSED_SWITCHES, "test-file", "output-file", "totalContextSizeLplusR")
_NUMBERS = {
    "vocab-size": 30_000,
    "hidden-state": 50,
    "contextSizeEachSide": 2,
    "num-grams": 2,
    "num-labels": 1,
    "iters": 5,
}
_TEXTS = (
    "algorithm", "unlab-train-file", "train-file", "output-dir-prefix", "doc-separator", "smooths",
    "eigen-dict-name", "context-obl-embed-name", "context-specific-embed-name",
    "eigenCCA-dict-file", "eigen-embed-file", "embed-to-induce", "context-specific-name",
)  # fmt: skip
_SYNONYMS = {"context-specific-name": "context-specific-embed-name"}
_SIDES = {"2viewWvsLR": "both", "2viewWvsL": "left", "2viewWvsR": "right", "TwoStepLRvsW": "both"}
_VARIANTS = {
    "LRMVL": ["2viewCCA"],
    "LSA": ["TermDoc"],
    "CCARunningText": [*_SIDES, "LRMVL1", "LRMVL"],
    **{n: [*_SIDES] for n in ("CCANGram", "ContextPCA", "ContextPCANGrams")},
}


@dataclass(frozen=True)
class SwellArguments:
    given: dict[str, str]
    algorithm: str
    variant: str

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> Self:
        given, known = {}, [*_SWITCHES, *_ALWAYS, *_NUMBERS, *_TEXTS]
        for argument in arguments:
            key, _, value = argument.partition(":")
            if key not in (*known, *_UNUSED):
                hint = suggestion(key, known) or f" The arguments are {', '.join(known)}."
                raise OptionError(f"There is no SWELL argument {key!r}.{hint}")
            if (key in (*_SWITCHES, *_ALWAYS, *_UNUSED_SWITCHES)) == bool(value):
                form = key if value else f"{key}:VALUE"
                raise OptionError(f"{argument!r} is not understood. Write it as {form}.")
            if key in _NUMBERS and not (value.isdecimal() and int(value)):
                raise OptionError(f"{key} must be a whole number from 1 up, not {value!r}.")
            given[_SYNONYMS.get(key, key)] = value
        algorithm, _, variant = given.get("algorithm", "").partition(":")
        # The README gives the PCA variants without their prefix too.
        variant = f"2view{variant}" if variant.startswith("Wvs") else variant
        if variant not in _VARIANTS.get(algorithm, ()):
            fault = f"algorithm:{given['algorithm']} is not known" if algorithm else "No algorithm"
            choices = "; ".join(f"{name}:{'|'.join(kinds)}" for name, kinds in _VARIANTS.items())
            raise OptionError(f"{fault}. Give algorithm:NAME:VARIANT, one of {choices}.")
        parsed = cls(given, algorithm, variant)
        parsed._check()
        parsed._warn_of_unused()
        return parsed

    def _check(self) -> None:
        if not self.given.keys() & {"unlab-train", "train", "induce-embeds"}:
            raise OptionError("There is nothing to do. Give unlab-train, train, or both.")
        needs = {"unlab-train": "unlab-train-file", "train": "train-file"}
        if "unlab-train" in self.given:
            needs["kdim-decomp"] = "eigenCCA-dict-file"
        if "unlab-train" not in self.given or "eigen-embed-file" in self.given:
            needs["induce-embeds"] = "train-file"
        for switch, key in needs.items():
            if switch in self.given and key not in self.given:
                raise OptionError(f"{switch} needs a file. Add {key}:PATH.")
        if "dep-bigram" in self.given and not (self.is_counted and self._number("num-grams") == 2):
            raise OptionError("dep-bigram needs an n-gram algorithm, and num-grams:2.")
        if uncompressed_name(name := self.output("eigenDict", "eigen-dict-name")) != name:
            raise OptionError(f"eigen-dict-name is written as plain text. Leave out {name.suffix}.")
        if {"sqrt-trans", "log-trans"} <= self.given.keys():
            raise OptionError("sqrt-trans and log-trans each transform the counts. Give only one.")
        if (other := self.given.get("embed-to-induce", "LSA")) not in _VARIANTS:
            raise OptionError(f"embed-to-induce cannot be {other!r}. Give {', '.join(_VARIANTS)}.")

    def _warn_of_unused(self) -> None:
        applies = dict.fromkeys(_UNUSED, False) | {
            "iters": self.is_lr_mvl,
            "induce-embeds": "train-file" in self.given,
            "eigen-embed-file": "induce-embeds" in self.given,
        }
        if unused := [key for key in self.given if not applies.get(key, True)]:
            warn(f"Passed over, as of no effect on this run: {', '.join(unused)}.")

    @property
    def is_lr_mvl(self) -> bool:
        return "LRMVL" in self.algorithm + self.variant

    @property
    def embeds(self) -> bool:
        """Whether there is a second stage."""
        return "train" in self.given or {"induce-embeds", "train-file"} <= self.given.keys()

    @property
    def ready_dictionary(self) -> Path | None:
        """The text file that the second stage looks words up in, in place of a model."""
        is_given = {"induce-embeds", "eigen-embed-file"} <= self.given.keys()
        return self._dictionary("eigen-embed-file") if is_given else None

    def embedder(self) -> Self:
        """The run whose model embeds: this one, or the latest of `embed-to-induce`'s algorithm."""
        if (name := self.given.get("embed-to-induce")) is None:
            return self
        runs = [replace(self, algorithm=name, variant=variant) for variant in _VARIANTS[name]]
        return max(runs, key=lambda run: run.folder.stat().st_mtime if run.folder.exists() else 0)

    @property
    def folder(self) -> Path:
        """Where the wordstitch model is kept."""
        return self.output(f"model{self.algorithm}{self.variant}")

    @property
    def is_counted(self) -> bool:
        return "NGram" in self.algorithm

    @property
    def separator(self) -> str:
        return self.given.get("doc-separator", "DOCSTART-X-0")

    @property
    def gram_size(self) -> int | None:
        return self._number("num-grams") if self.is_counted and "num-grams" in self.given else None

    @property
    def named_outputs(self) -> list[Path]:
        """The output files whose names the arguments give."""
        return [self.output("", key) for key in self.given if key.endswith("-name")]

    @property
    def input_paths(self) -> list[Path]:
        """The texts and the ready dictionary that the run reads."""
        keys = ("unlab-train-file", "train-file")
        paths = [Path(self.given[key]) for key in keys if key in self.given]
        is_learned_here = "unlab-train" in self.given  # The first stage may write that dictionary.
        return paths + [path for path in [self.ready_dictionary] if path and not is_learned_here]

    def output(self, default: str, key: str = "") -> Path:
        folder = Path(self.given.get("output-dir-prefix", "Output_Files")).expanduser()
        return folder / self.given.get(key, default)

    def token_options(self) -> dict[str, Any]:
        return {
            "pretokenized": True,
            "keep_case": "lowercase" not in self.given,
            "numbers": "merge" if "normalize" in self.given else "keep",
        }

    def learn_options(self) -> dict[str, Any]:
        given = self.given
        options = self.token_options() | {
            "parts": "vectors",
            "min_count": 1,
            "vocab_size": self._number("vocab-size"),
            "dim": self._number("hidden-state"),
            "transform": next(
                (name for name in ("sqrt", "log") if f"{name}-trans" in given), "none"
            ),
            "eigen_weight": float("scaleDictBySingVals" in given),
        }
        if self.is_counted:
            options["input_format"] = "pairs" if "dep-bigram" in given else "ngrams"
        else:
            options |= {"input_format": "text", "doc_separator": self.separator}
        if "kdim-decomp" in given:
            options["context_dictionary"] = self._dictionary("eigenCCA-dict-file")
        elif "eigenCCA-dict-file" in given:
            warn("eigenCCA-dict-file is not used without kdim-decomp.")
        if self.algorithm == "LSA":
            return options | {"method": "lsa"}
        if not self.is_lr_mvl:
            return options | self._context_options()
        options["iterations"] = self._number("iters")
        if self.variant == "LRMVL1":
            return options | {"method": "lr-mvl-1", "window": self._number("contextSizeEachSide")}
        return options | {"method": "lr-mvl", "smooths": given.get("smooths")}

    def _context_options(self) -> dict[str, Any]:
        is_pca = "PCA" in self.algorithm
        methods = ("two-step", "two-step-pca") if "TwoStep" in self.variant else ("cca", "pca")
        side, are_pairs = _SIDES[self.variant], "dep-bigram" in self.given
        # With one side, SWELL's word is an n-gram's first, whichever side is named.
        if are_pairs or (self.is_counted and side == "left"):
            side = "right"
        labels = self._number("num-labels") if are_pairs else 1
        return {
            "method": methods[is_pca],
            "context": side,
            "window": None if self.is_counted else self._number("contextSizeEachSide"),
            "context_vocab_size": labels * self._number("vocab-size"),
        }

    def _dictionary(self, key: str) -> Path:
        """FILE:ROWS:COLUMNS, where the file itself tells its size."""
        name, *sizes = self.given[key].rsplit(":", 2)
        if len(sizes) != 2 or not "".join(sizes).isdecimal():
            name = self.given[key]
        path, beside = Path(name).expanduser(), self.output(name)
        return beside if beside.exists() and not path.exists() else path

    def _number(self, key: str) -> int:
        return int(self.given.get(key, _NUMBERS[key]))
