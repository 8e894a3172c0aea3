"""These download the sentence model, once for each machine."""

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from metaal import MetaalError, storage
from metaal.tables import Encoder, sentence_model

TEXTS = [
    "I was charged twice this month",
    "Please give me my money back",
    "The login page does not load",
    "I can't sign in to my account",
    "My parcel never arrived",
    "The courier lost the package",
]
FILLER = "The committee met on Tuesday and went through the agenda. "


@pytest.fixture
def model():
    loaded = sentence_model.load_sentence_model()
    loaded._recent.clear()
    return loaded


def published_file(name):
    return hf_hub_download(sentence_model.NAME, name, revision=sentence_model.REVISION)


def test_vectors_are_those_of_the_unquantized_model(model):
    tokenizer = Tokenizer.from_file(published_file("tokenizer.json"))
    tokenizer.no_padding()
    session = onnxruntime.InferenceSession(published_file("onnx/model.onnx"))
    texts = [*TEXTS, "", "Grüße aus Zürich", FILLER * 8]
    for text, ours in zip(texts, model.text_vectors(texts), strict=True):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
        theirs = session.run(None, inputs)[0][0].mean(0)
        assert ours @ theirs / np.linalg.norm(theirs) > 0.97


@given(st.lists(st.text(max_size=20) | st.sampled_from([*TEXTS, "\ud83d"]), min_size=1, max_size=5))
def test_a_vector_does_not_depend_on_the_other_texts(texts):
    model = sentence_model.load_sentence_model()
    model._recent.clear()
    together = model.text_vectors(texts + TEXTS)
    model._recent.clear()
    assert np.array_equal(model.text_vectors(texts[:1])[0], together[0])


def test_threads_give_the_same_vectors(model, monkeypatch):
    alone = model.text_vectors(TEXTS)
    model._recent.clear()
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert np.array_equal(model.text_vectors(TEXTS), alone)


@pytest.mark.parametrize("n_sentences", [40, 400])
def test_the_end_of_a_long_text_counts(model, n_sentences):
    endings = ["The team won the football match. " * 12, "Bake the cake with sugar and flour. " * 12]
    documents = model.text_vectors([FILLER * n_sentences + ending for ending in endings])
    likeness = model.text_vectors(["soccer", "dessert"]) @ documents.T
    assert likeness.argmax(1).tolist() == [0, 1]


def test_only_recent_texts_are_remembered(model, monkeypatch):
    monkeypatch.setattr(sentence_model, "REMEMBERED_TEXTS", 2)
    vectors = model.text_vectors(TEXTS)
    monkeypatch.setattr(model._network, "_run", None)
    assert np.array_equal(model.text_vectors(TEXTS[-2:]), vectors[-2:])
    assert len(model._recent) == 2


def test_each_word_has_a_vector_in_its_context(model):
    sentences = ["we flew to Reykjavik today", "she lives in Paris now", "", "far " * 300 + "Berlin"]
    flew, lives, empty, far = model.word_vectors([sentence.split() for sentence in sentences])
    assert [len(vectors) for vectors in (flew, lives, empty, far)] == [5, 5, 0, 301]
    assert (flew @ lives[3]).argmax() == 3
    assert (far @ lives[3]).argmax() == 300


def test_a_query_finds_texts_that_share_none_of_its_words():
    encoder = Encoder().fit(pd.DataFrame({"amount": [1, 5, 2, 8, 3, 9], "text": TEXTS}))
    X = encoder.transform(pd.DataFrame({"amount": 0, "text": TEXTS}))
    assert [(block.kind, block.sources) for block in encoder.blocks] == [
        ("number", ("amount",)),
        ("letters", ("text",)),
        ("meaning", ("text",)),
    ]
    for query, topic in [("refund", {0, 1}), ("password trouble", {2, 3}), ("shipping delay", {4, 5})]:
        vector, columns = encoder.encode_query(query)
        assert (X[:, columns] @ vector).argmax() in topic
    np.testing.assert_allclose(encoder.transform_texts(TEXTS)[:, 1:], X[:, 1:], atol=1e-6)


def test_a_failed_download_names_the_way_out(monkeypatch):
    def offline(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setattr(sentence_model, "load_sentence_model", sentence_model.load_sentence_model.__wrapped__)
    with pytest.raises(MetaalError, match="--embed none"):
        Encoder().fit(TEXTS)
    assert [block.kind for block in Encoder(embed="none").fit(TEXTS).blocks] == ["letters"]
    assert (
        Encoder().fit(pd.DataFrame({"x": [1, 5, 2], "name": ["Al Li", "Bo Ek", "Cy Fu"]})).pretrained is None
    )


def test_a_stored_encoder_records_its_model_and_takes_no_other(monkeypatch):
    loaded = storage.loads(storage.dumps(Encoder().fit(TEXTS)))
    assert loaded.pretrained == f"Xenova/all-MiniLM-L6-v2@{sentence_model.REVISION}"
    monkeypatch.setattr(sentence_model, "NAME_AND_REVISION", "a later model")
    with pytest.raises(MetaalError, match="encoded by Xenova"):
        loaded.transform(TEXTS)


def test_no_feature_is_so_small_that_its_square_underflows():
    X = Encoder().fit_transform(TEXTS)
    assert abs(X[X != 0]).min() > 1e-18
