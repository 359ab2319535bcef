"""Training and annotation in UDPipe 1, timed in its own process."""

import time
from pathlib import Path

from ufal import udpipe

Row = tuple[str, str, str]


def read_sentences(conllu: str) -> list[udpipe.Sentence]:
    """Parse `conllu` without LEMMA, XPOS and FEATS, which would dilute UDPipe's tags."""
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), []
    reader.setText(conllu)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        for index in range(1, len(sentence.words)):
            word = sentence.words[index]
            word.lemma, word.xpostag, word.feats = "_", "", ""
        sentences.append(sentence)
    return sentences


def train_model(conllu: str, model_path: Path) -> float:
    """Train at the defaults, with no tokenizer or vectors, and return the seconds."""
    start, sentences = time.perf_counter(), udpipe.Sentences()
    for sentence in read_sentences(conllu):
        sentences.append(sentence)
    method, held_out = "morphodita_parsito", udpipe.Sentences()
    model = udpipe.Trainer.train(method, sentences, held_out, "none", "", "")
    model_path.write_bytes(model)
    return time.perf_counter() - start


def list_rows(sentences: list[udpipe.Sentence]) -> list[Row]:
    """Return the UPOS, head and universal relation of each word."""
    words = (word for sentence in sentences for word in list(sentence.words)[1:])
    return [(word.upostag, str(word.head), word.deprel.partition(":")[0]) for word in words]


def annotate_text(conllu: str, model_path: Path) -> tuple[float, list[Row], list[Row]]:
    """Return the seconds of tagging and parsing alone, the gold rows and the predicted rows."""
    model, sentences = udpipe.Model.load(str(model_path)), read_sentences(conllu)
    gold_rows = list_rows(sentences)
    for sentence in sentences:
        sentence.unlinkAllNodes()
    start = time.perf_counter()
    for sentence in sentences:
        model.tag(sentence, "")
        model.parse(sentence, "")
    return time.perf_counter() - start, gold_rows, list_rows(sentences)
