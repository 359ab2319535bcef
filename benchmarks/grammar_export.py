"""The Link Grammar export under the real link-parser, and parse costs, on held-out sentences."""

import random
import re
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

from common import WIKI, arguments, print_table, records

import wordstitch
from wordstitch.text.tokenizer import Tokenizer, are_words
from wordstitch.text.tokens import tokenize

SENTENCES = 500
HELD_OUT_ARTICLES = 500


def short_sentences(texts, count=SENTENCES):
    """Sentences of 4 to 10 words that end in a stop and have no other punctuation."""
    shard = tokenize(texts, Tokenizer())
    forms, is_word = shard.forms(), are_words(shard.types).to_numpy()[shard.ids]
    starts = [*shard.breaks.nonzero()[0], len(forms)]
    found = [
        forms[start : stop - 1]
        for start, stop in pairwise(starts)
        if 4 <= stop - start - 1 <= 10
        and forms[stop - 1] == "."
        and is_word[start : stop - 1].all()
    ]
    return random.Random(0).sample(found, min(count, len(found)))


def shuffled(sentences):
    rng, mixed = random.Random(0), []
    for words in sentences:
        order = words
        while order == words and len(set(words)) > 1:
            order = rng.sample(words, len(words))
        mixed.append(order)
    return mixed


def linked_share(dictionary, sentences):
    settings = ["-graphics=0", "-null=0", "-limit=10", "-timeout=5", "-panic=0", "-verbosity=1"]
    text = "".join(" ".join(words) + " .\n" for words in sentences)
    command = ["link-parser", dictionary, *settings]
    done = subprocess.run(
        command, input=text, text=True, capture_output=True, timeout=900, check=True
    )
    return len(re.findall(r"^Found \d+ linkage", done.stdout, re.MULTILINE)) / len(sentences)


def costs(model, sentences):
    return model.parse(sentences).unique("sentence", maintain_order=True)["cost"]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--articles", type=int, default=3000, help="articles to learn from")
    given = parser.parse_args()
    texts = [article["text"] for article in records(given.data / WIKI)]
    random.Random(0).shuffle(texts)
    real = short_sentences(texts[-HELD_OUT_ARTICLES:])
    mixed = shuffled(real)
    model = wordstitch.learn(
        texts[:-HELD_OUT_ARTICLES][: given.articles], parts="vectors,grammar", dim=20
    )
    with tempfile.TemporaryDirectory() as folder:
        model.export("link-grammar", Path(folder))
        shares = [linked_share(folder, sentences) for sentences in (real, mixed)]
    cheaper = (costs(model, real) < costs(model, mixed)).mean()
    header = ["tokens", "sentences", "fully linked", "shuffles linked", "cheaper than its shuffle"]
    print_table(header, [[model.info()["tokens"], len(real), *shares, cheaper]])


if __name__ == "__main__":
    main()
