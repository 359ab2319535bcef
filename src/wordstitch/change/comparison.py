"""What a test compares: the periods without their copies, and the units that are independent."""

from dataclasses import replace

import numpy as np

from wordstitch.change.options import ChangeOptions
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.dividing import divide_corpus
from wordstitch.corpus.periods import Periods
from wordstitch.corpus.unit_selection import assign_sampling_unit
from wordstitch.errors import OptionError, counted, warn


def comparison(corpus: Corpus, options: ChangeOptions) -> Periods:
    """The two or more periods of `changes`, with their sampling unit."""
    periods = divide_corpus(corpus, options)
    if len(periods) < 2:
        raise OptionError(
            f"There is only one {'group' if periods.field else 'period'}, {periods.names[0]}. Give "
            "two or more with --periods, a smaller --width, or --by FIELD and --groups."
        )
    periods = without_copies(assign_sampling_unit(periods, options.unit).drop_small_groups())
    return periods.shuffled(options.seed) if options.shuffle else periods


def without_copies(periods: Periods) -> Periods:
    """Of each group of copies and near copies in the periods, only the earliest."""
    corpus, used = periods.corpus, np.flatnonzero(periods.homes >= 0)
    dates = corpus.fields.citing.select("year", "month", "day").with_row_index()[used]
    by_date = dates.sort("year", "month", "day", "index", nulls_last=True)["index"].to_numpy()
    is_kept = np.zeros(len(periods.homes), bool)
    is_kept[by_date[np.unique(corpus.first_copies[by_date], return_index=True)[1]]] = True
    if not len(copies := used[~is_kept[used]]):
        return periods
    warn(
        f"Left out of the test: {counted(len(copies), 'document')} with the same or nearly the "
        f"same text as an earlier one, such as {corpus.fields.citing['id'][int(copies[0])]}."
    )
    members = [own[is_kept[own]] for own in periods.members]
    return replace(periods, members=members, copies=len(copies))
