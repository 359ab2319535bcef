"""`learn --where`: keeping only some of the documents that were read."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wordstitch.arrays import Bools
from wordstitch.corpus.fields import names_of
from wordstitch.corpus.where import chosen_documents, conditions
from wordstitch.readers.report import EXCLUDED_DOCUMENTS, Report


@dataclass(frozen=True)
class Selection:
    """The conditions of a model: those `inherited` from an earlier corpus, and `new` ones.

    With `adds_no_text`, the earlier corpus is the only input. With `drops_stored_fields`,
    `--fields` applies to the earlier corpus too.
    """

    new: tuple[str, ...] = ()
    inherited: tuple[str, ...] = ()
    adds_no_text: bool = False
    drops_stored_fields: bool = False

    @property
    def where(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.inherited + self.new))

    def fields(self) -> list[str]:
        return [condition.field for condition in conditions(self.where)]

    def select_documents(self, fields: pl.DataFrame, is_new: Bools, report: Report) -> Bools:
        """Return whether each row of `fields` meets the conditions, and report the others.

        Only a document that `is_new` to the model has yet to meet the inherited conditions.
        """
        is_kept = np.ones(len(fields), bool)
        # What an inherited condition shuts out is gone, so its value may rightly be absent.
        if self.inherited and is_new.any():
            is_met = chosen_documents(self.inherited, names_of(fields), fields.get_column, False)
            is_kept = is_met | ~is_new
        if new := [condition for condition in self.new if condition not in self.inherited]:
            kept = fields.filter(is_kept)
            is_kept[is_kept] = chosen_documents(new, names_of(fields), kept.get_column)
        if len(ids := fields["id"].filter(~is_kept)):
            report.skipped.add(EXCLUDED_DOCUMENTS, *ids[:3], count=len(ids))
        return is_kept


EVERY_DOCUMENT = Selection()
