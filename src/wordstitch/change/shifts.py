"""What changed, in words: the frequency, and the senses that rose or fell."""

import math
from collections.abc import Sequence

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.change.frequency_change import FrequencyChange
from wordstitch.corpus.periods import Periods
from wordstitch.numeric.ragged import crosstab

_LEAST_SHIFT = 0.15  # In a sense's share of the uses.
_LEAST_USES = 10  # On each side.


def frequency_shift(change: FrequencyChange, periods: Periods) -> str:
    ratio, place = change.ratio, _place(periods, change.split)
    if ratio == 0 or math.isinf(ratio):
        return f"{'used only' if ratio else 'not used'} {place}"
    times = max(ratio, 1 / ratio)
    size = f"{times:.1f}" if times < 10 else f"{times:,.0f}"
    return f"{size} times {'commoner' if ratio > 1 else 'rarer'} {place}"


def sense_shifts(senses: Ints, cells: Ints, names: Sequence[str], periods: Periods) -> list[str]:
    """Each sense whose share differs much between the sides of its own best split.

    It must differ too when every cell weighs the same, so that one long text cannot do it.

    Args:
        senses, cells: (n_uses,) each use's sense, from 0, and its cell.
        names: (n_senses,).
    """
    homes, weights = periods.cell_homes[cells], 1 / np.bincount(cells)[cells]
    table = crosstab(senses, homes, (len(names), len(periods)))
    later = periods.later(table.sum(axis=0))
    earlier, shifts = len(senses) - later, []
    is_allowed = np.minimum(later, earlier) >= _LEAST_USES
    for number, (name, counts) in enumerate(zip(names, table, strict=True)):
        inside = periods.later(counts)
        before, after = (counts.sum() - inside) / earlier.clip(1), inside / later.clip(1)
        split = int(np.argmax((after - before) ** 2 * later * earlier * is_allowed))
        gain, side = after[split] - before[split], periods.side(split)[homes]
        if not is_allowed[split] or abs(gain) < _LEAST_SHIFT:
            continue
        evened = [np.average(senses[at] == number, weights=weights[at]) for at in (~side, side)]
        if (evened[1] - evened[0]) * np.sign(gain) >= _LEAST_SHIFT:
            shares = f"{before[split]:.0%} to {after[split]:.0%}"
            text = f"{name} {'rose' if gain > 0 else 'fell'} from {shares} {_place(periods, split)}"
            if periods.field:  # Groups have no order, so nothing rises or falls.
                group_share = f"{after[split]:.0%} of the uses {_place(periods, split)}"
                text = f"{name} has {group_share}, against {before[split]:.0%} elsewhere"
            shifts.append((-gain, text))
    # Of two senses, one's fall is the other's rise.
    return [text for _, text in sorted(shifts)][: 1 if len(names) == 2 else None]


def _place(periods: Periods, split: int) -> str:
    name = periods.names[split]
    return f"in {name}" if periods.field else f"since {name.split('..')[0]}"
