"""`Subcorpus` and `Layer` against a plain list of positions."""

from itertools import chain, pairwise

import numpy as np
import polars as pl
import pytest

from wordstitch.corpus.layers import Layer
from wordstitch.corpus.subcorpus import Subcorpus, sample_sentences

BOUNDS = np.append(0, np.random.default_rng(0).integers(1, 7, 60).cumsum())
SENTENCES = [list(range(*span)) for span in pairwise(BOUNDS)]
EVERYWHERE = np.arange(BOUNDS[-1])
LABELS = [[None, "b", "a", "c"][n] for n in np.random.default_rng(1).integers(4, size=BOUNDS[-1])]
# `take` has one way for all of a corpus, one for under an eighth of it, and one for the rest.
CHOICES = {
    "none": [],
    "first": [0],
    "few": [7, 8, 59],
    "many": [n for n in range(2, 55) if n % 3],
    "all": list(range(60)),
}


@pytest.fixture(params=CHOICES)
def chosen(request):
    return CHOICES[request.param]


@pytest.fixture
def subcorpus(chosen):
    return Subcorpus.of_units(BOUNDS, np.array(chosen, int))


@pytest.fixture
def positions(chosen):
    return list(chain(*(SENTENCES[number] for number in chosen)))


def labels_of(layer, ids):
    return [None if number < 0 else layer.names[number] for number in ids.tolist()]


def test_positions_and_places_translate_both_ways(subcorpus, positions):
    assert len(subcorpus) == len(positions)
    assert subcorpus.positions.tolist() == positions
    places = [positions.index(at) if at in positions else -1 for at in EVERYWHERE]
    assert subcorpus.locate(EVERYWHERE).tolist() == places


def test_take_gives_the_entries_at_the_positions(subcorpus, positions):
    assert subcorpus.take(3 * EVERYWHERE).tolist() == [3 * at for at in positions]


@pytest.mark.parametrize("most", [0, 1, 10, 1000])
def test_spread_takes_evenly_spaced_positions(subcorpus, positions, most):
    size = min(most, len(positions))
    expected = [positions[n * len(positions) // size] for n in range(size)]
    assert subcorpus.spread(most).tolist() == expected


def test_the_ranges_that_hold_some_positions_can_be_selected(subcorpus, chosen):
    wanted = EVERYWHERE[EVERYWHERE % 11 < 2]
    numbers = [n for n, sentence in enumerate(chosen) if set(SENTENCES[sentence]) & set(wanted)]
    assert subcorpus.holding(wanted).tolist() == numbers
    selected = subcorpus.select(np.array(numbers, int))
    assert selected.positions.tolist() == [at for n in numbers for at in SENTENCES[chosen[n]]]


def test_units_are_cut_at_their_own_starts_and_at_those_of_the_ranges(subcorpus, positions):
    units = np.append(EVERYWHERE[::4], BOUNDS[-1])
    starts = [place for place, at in enumerate(positions) if at in units or at in BOUNDS]
    assert subcorpus.cut(units).tolist() == [*starts, len(positions)]


@pytest.mark.parametrize("most", [6, 50, 10_000])
def test_a_sample_is_whole_sentences_in_order_that_nearly_fill_the_limit(most):
    sample = sample_sentences(BOUNDS, most, seed=3)
    numbers = [SENTENCES.index(sample.positions[a:b].tolist()) for a, b in pairwise(sample.bounds)]
    assert numbers == sorted(set(numbers))
    assert min(most - 5, BOUNDS[-1]) <= len(sample) <= most


def test_the_seed_decides_the_sample():
    first, again, other = (sample_sentences(BOUNDS, 50, s).starts.tolist() for s in (1, 1, 2))
    assert first == again != other


def test_a_sample_too_small_for_any_sentence_is_the_start_of_one():
    sample = sample_sentences(np.array([0, 10, 20]), 3, seed=0)
    assert sample.positions.tolist() in ([0, 1, 2], [10, 11, 12])


@pytest.mark.parametrize("labels", [LABELS, [None, None], []])
def test_a_layer_gives_back_its_labels(labels):
    layer = Layer.of_labels(labels)
    assert labels_of(layer, layer.at(np.arange(len(labels)))) == labels
    assert layer.names.to_list() == sorted(set(labels) - {None})


def test_the_layer_of_a_subcorpus_is_by_place(subcorpus, positions):
    layer = Layer.of_labels(pl.Series(LABELS)).of(subcorpus)
    assert labels_of(layer, layer.ids) == [LABELS[at] for at in positions]


def test_a_layer_within_a_subcorpus_has_no_labels_outside_it(subcorpus, positions):
    labelled = Subcorpus.of_units(BOUNDS, np.arange(1, 60, 2))
    inner = Layer.of_labels([LABELS[at] for at in labelled.positions])
    layer = Layer(inner.ids, inner.names, labelled)
    expected = [LABELS[at] if at in labelled.positions else None for at in EVERYWHERE]
    assert labels_of(layer, layer.at(EVERYWHERE)) == expected
    assert labels_of(layer, layer.of(subcorpus).ids) == [expected[at] for at in positions]
