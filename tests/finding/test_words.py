import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from metaal import storage
from metaal.tables import Encoder
from metaal.tables.featurizers.words import HASHED_WORDS

VOCABULARY = ["screening", "screened", "trial", "placebo", "knee", "stem", "cells", "dose", "rats", "of"]


@pytest.fixture
def papers():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(VOCABULARY, size)) for size in [6] * 40 + [70] * 40]
    return pd.DataFrame({"title": texts[:40], "abstract": texts[40:]})


def test_words_are_the_tfidf_of_the_joined_columns(papers):
    ours = normalize(Encoder(words=True).fit_transform(papers)[:, :HASHED_WORDS])
    theirs = TfidfVectorizer(sublinear_tf=True).fit_transform(papers.title + " " + papers.abstract)
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-5)


def test_long_texts_need_no_sentence_model_and_other_columns_stay(papers):
    encoder = Encoder(words=True).fit(papers.assign(year=np.arange(40) % 7 + 0.5))
    assert [block.kind for block in encoder.blocks] == ["number", "words"]


def test_a_table_without_text_stays_dense():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)))
    np.testing.assert_array_equal(Encoder(words=True).fit_transform(table), Encoder().fit_transform(table))


def test_a_stored_encoder_gives_the_same_and_holds_no_word(papers):
    encoder = Encoder(words=True).fit(papers)
    stored = storage.dumps(encoder)
    assert b"placebo" not in stored
    assert (storage.loads(stored).transform(papers) != encoder.transform(papers)).nnz == 0


def test_rows_without_a_word_and_no_rows_at_all(papers):
    encoder = Encoder(words=True).fit(papers)
    blank = encoder.transform(pd.DataFrame({"title": ["?"], "abstract": [None]}))
    assert np.isfinite(blank.data).all()
    assert encoder.transform(papers[:0]).shape == (0, encoder.width)


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["the knee was screened today", "a dose for rats", "cells of the stem"], "screening"),
        (["今天股市大幅上涨了很多", "足球比赛昨晚已经结束", "新款手机下月正式发布"], "股市"),
    ],
)
def test_a_query_matches_other_forms_of_a_word_and_unspaced_scripts(texts, query):
    encoder = Encoder(embed="none", text="0", words=True)
    X = encoder.fit_transform(texts)
    assert sparse.issparse(X)
    assert (X @ encoder.transform_texts([query])[0]).argmax() == 0
