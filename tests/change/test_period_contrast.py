"""`history` shows what distinguishes each period, and not what all of them share."""

import random

import pytest

FORMULA = "We respect the territorial sovereignty and integrity of all states."
PHRASES = {
    1950: "They defended Egyptian sovereignty over the canal.",
    1970: "They claimed permanent sovereignty over their resources.",
    1990: "They restored Kuwaiti sovereignty over the oilfields.",
}


@pytest.fixture
def model(learn):
    rng, documents = random.Random(0), []
    for year, phrase in PHRASES.items():
        for number in range(20):
            filler = " ".join(f"w{rng.randrange(200)}" for _ in range(400))
            paragraphs = [FORMULA] * 3 + [phrase] * (number % 4 == 0) + [filler]
            refrain = ["Sacred sovereignty forever."] * 30 * (number == 1 and year == 1950)
            documents.append({"year": year, "text": "\n\n".join(paragraphs + refrain)})
    return learn(documents, dim=8)


def test_history_lists_and_quotes_the_contexts_of_one_period_alone(model):
    rows = model.history("sovereignty", periods="1950,1970,1990")
    assert [contexts[0] for contexts in rows["contexts"]] == ["egyptian", "permanent", "kuwaiti"]
    assert not {"territorial", "integrity", "respect", "sacred"} & set(rows["contexts"].explode())
    for phrase, examples in zip(PHRASES.values(), rows["examples"], strict=True):
        assert len(examples) == 2
        assert sum(phrase in example for example in examples) == 1


def test_history_of_a_single_period_lists_its_typical_contexts(model):
    [contexts] = model.history("canal", periods="1950,1970").filter(count=5)["contexts"]
    assert "egyptian" in contexts
