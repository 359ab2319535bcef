import random
from itertools import accumulate

import pytest

from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import tokenize

# A | marks each split.
SPLIT_TEXTS = [
    "L'|école qu'|il aime n’|est pas d'|ici, jusqu'|à aujourd'hui",
    "Je t'|aime, s'|il m'|écoute; c'|est qu'|aujourd'hui j'|y vais",
    "L'|Europe de Jeanne d'|Arc et L'|HOMME d'|Œuvre",
    "T'|as vu quelqu'un, un prud'homme, sur la presqu'île",
    "l&#39;|&eacute;cole d&rsquo;|en face",
    "C'|è un'|altra storia dell'|arte: c'|ha vent'|anni, ch'|io sappia, l'|FBI",
    "Porta|'l a l'|escola, dona|'m d'|això, se|'n va i mira|'s",
    "Dona|'m l'|aigua",
    "The pupils of the town went to l'|école",
]
UNSPLIT_TEXTS = [
    "Don't, O'Brien: it's five o'clock, ma'am, and she's Bell's",
    "Mr. D'Arcy said that M'Intosh was t'other, d'you see",
    "D'Urberville laughed",
    "Ri ch'ab'äl k'iche' t'ot' t'uy",  # K'iche'
    "T'anta mikhuni, ch'aki",  # Quechua
    "Mutum d'aya a k'asa",  # Hausa
    "T'áá ákót'éego",  # Navajo
    "O'zbek tili, ng'ombe, м'ясо, Hawai'i",
    "C'hoar ha c'hwec'h",  # Breton
    "Ali'm Ankara'ya geldi",  # Turkish
]


def list_forms(texts, **options):
    return tokenize(texts, Tokenizer(TokenOptions(**options))).forms()


def list_end_offsets(segments):
    return set(accumulate(map(len, segments)))


@pytest.mark.parametrize("text", SPLIT_TEXTS + UNSPLIT_TEXTS)
def test_default_splits_only_romance_elisions(text):
    forms = list_forms([text.replace("|", "")])
    unsplit_forms = list_forms([text.replace("|", "")], apostrophes="keep")
    added_offsets = list_end_offsets(forms) - list_end_offsets(unsplit_forms)
    assert added_offsets == list_end_offsets(text.replace(" ", "").split("|")[:-1])


def test_paragraph_is_split_independently_of_its_batch():
    rng = random.Random(0)
    words = " ".join(SPLIT_TEXTS + UNSPLIT_TEXTS).replace("|", "").split()
    paragraphs = [" ".join(rng.choices(words, k=rng.randint(1, 6))) for _ in range(150)]
    expected = [form for paragraph in paragraphs for form in list_forms([paragraph])]
    assert list_forms(paragraphs) == list_forms(["\n\n".join(paragraphs)]) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"language": "fr"}, "Marie t' attend Anna's"),
        ({"language": "ca"}, "Marie t' attend Anna 's"),
        ({"language": "fr", "tokenizer": "icu"}, "Marie t' attend Anna's"),
        ({"language": "qu"}, "Marie t'attend Anna's"),
        ({"language": "fr", "apostrophes": "keep"}, "Marie t'attend Anna's"),
        ({"language": "fr", "word_chars": "'"}, "Marie t'attend Anna's"),
        ({"language": "fr", "pretokenized": True}, "Marie t'attend Anna's"),
    ],
)
def test_options_override_paragraph_evidence(options, expected):
    assert list_forms(["Marie t'attend Anna's"], **options) == expected.split()


def test_line_end_hyphen_is_joined_after_elision(learn):
    model = learn(["Il sort de l'éco-\nle. Une école ouvre. L'école ferme."], dim=2)
    assert model.count("école") == 3
