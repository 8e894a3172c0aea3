import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import metaal
from metaal import MetaalError
from metaal.jobs.entities import JOB
from metaal.targets.entities import TARGET


def span(start, end, label="x"):
    return {"start": start, "end": end, "label": label}


def offline(texts, **options):
    return metaal.Loop(texts, task="entities", embed="none", **options)


@pytest.fixture(scope="module")
def taught(annotated):
    texts, labels = annotated
    loop = offline(texts[:400])
    loop.tell(range(150), labels[:150])
    return loop


def test_it_finds_entities_in_new_texts(taught, annotated):
    texts, labels = annotated
    true, found = (
        {(row, *one.values()) for row, spans in enumerate(some) for one in spans}
        for some in (labels[400:], taught.predict(texts[400:]))
    )
    f1 = 2 * len(true & found) / (len(true) + len(found))
    assert f1 > 0.7
    assert taught.predictor.score(texts[400:], labels[400:]) == pytest.approx(f1)


@pytest.mark.parametrize("embed", [None, "sentence-transformers/all-MiniLM-L6-v2"])
def test_word_vectors_find_names_that_no_label_has(embed):
    if embed:
        pytest.importorskip("transformers")
    things = {
        "animal": ["dog", "cat", "horse", "cow", "pig", "goat", "rabbit", "wolf", "sheep", "deer"],
        "city": [
            "paris",
            "rome",
            "berlin",
            "madrid",
            "vienna",
            "oslo",
            "london",
            "prague",
            "lisbon",
            "tokyo",
        ],
    }
    rows = [(names[i], kind) for i in range(10) for kind, names in things.items()]
    texts = [f"they spoke about {name} all day" for name, _ in rows]
    labels = [[span(17, 17 + len(name), kind)] for name, kind in rows]
    loop = metaal.Loop(texts[:12], task="entities", embed=embed)
    loop.tell(range(12), labels[:12])
    assert loop.predict(texts[12:]).tolist() == labels[12:]
    empty, long = loop.predict(["", "we were bored . " * 90 + texts[-1]])
    assert (empty, long[-1]) == ([], span(16 * 90 + 17, 16 * 90 + 22, "city"))


@given(st.lists(st.sampled_from(["😀", "e\u0301", " ", "\n", "北", "Kuma", "dalo", "."]), max_size=12))
def test_predicted_spans_are_well_formed(taught, annotated, pieces):
    text = "".join(pieces) + annotated[0][len(pieces)] * bool(pieces)
    (spans,) = taught.predict(np.array([text], object))
    assert all(0 <= one["start"] < one["end"] <= len(text) for one in spans)
    assert all(first["end"] <= second["start"] for first, second in pairwise(spans))
    assert json.loads(json.dumps(spans)) == spans


def test_offsets_count_characters_after_emoji_and_marks():
    texts = [f"{'👍🏽' * i} cafe\u0301 by Zoe\u0308 today" for i in range(12)]
    labels = [[span(text.index("Z"), text.index("Z") + 4, "name")] for text in texts]
    loop = offline(texts)
    loop.tell(range(8), labels[:8])
    assert loop.predict().tolist() == labels


def test_a_long_document_is_learned_like_its_sentences(annotated):
    texts, labels = annotated
    starts = np.cumsum([0, *(len(text) + 1 for text in texts[:150])])
    spans = [
        span(start + one["start"], start + one["end"], one["label"])
        for start, label in zip(starts, labels[:150], strict=False)
        for one in label
    ]
    loop = offline([" ".join(texts[:150]), *texts[150:200]])
    loop.tell([0], [spans])
    assert loop.predictor.score(texts[400:], labels[400:]) > 0.65


@pytest.mark.parametrize(
    ("label", "complaint"),
    [
        ([span(0, 99)], "outside the text"),
        ([span(-1, 2)], "starts at 0"),
        ([span(2, 2)], "ends after its start"),
        ([span(0, 3), span(2, 5)], "overlap"),
        ([span(0, 3), span(0, 3, "y")], "overlap"),
        ([span(0.5, 3)], "whole numbers"),
        ([span(0, float("nan"))], "whole numbers"),
        ([span(3, 4)], "white space"),
        ([span(0, 3, None)], "string or a number"),
        ([{"start": 0, "end": 3}], "list of spans"),
        (["person"], "list of spans"),
        (None, "list of spans"),
    ],
)
def test_a_bad_label_is_refused_by_its_row_and_nothing_is_kept(label, complaint):
    loop = offline(["one two", "two one", "one two three"])
    with pytest.raises(MetaalError, match=f"row 2 .*{complaint}"):
        loop.tell([0, 2], [[], label])
    assert loop.answers == {}


def test_spans_are_put_in_order_and_one_row_needs_no_outer_list():
    loop = offline(["one two", "two one"])
    loop.tell(1, [span(np.int64(4), 7.0) | {"text": "one"}, span(0, 3)])
    loop.tell(0, [])
    assert json.loads(json.dumps(loop.answers)) == {"0": [], "1": [span(0, 3), span(4, 7)]}


def test_labels_without_an_entity_predict_none():
    loop = offline(["one two", "", None, "three"])
    loop.tell([0], [[]])
    assert loop.predict().tolist() == [[]] * 4
    assert len(loop.ask(3)) == 3


def test_a_row_costs_its_words_unless_a_cost_is_given():
    texts = ["one two, three", "", "four"]
    by_words, priced = offline(texts), offline(texts, cost=[5, 6, 7])
    for loop in (by_words, priced):
        loop.tell([0, 1], [[], []])
    assert (by_words.spent, priced.spent) == (5, 11)


def test_the_text_is_the_column_of_that_name(annotated):
    texts, labels = annotated
    table = pd.DataFrame({"title": texts[100:200], "text": texts[:100]}, index=range(100, 0, -1))
    loops = offline(table), offline(texts[:100])
    for loop in loops:
        loop.tell(range(50), labels[:50])
    assert loops[0].predict(table).tolist() == loops[1].predict().tolist()
    with pytest.raises(MetaalError, match="'title', 'body'"):
        offline(table.rename(columns={"text": "body"}))


def test_what_cannot_learn_entities_is_refused_at_once():
    with pytest.raises(MetaalError, match="Entities lie in texts"):
        offline(np.eye(4))
    with pytest.raises(MetaalError, match="`proba`"):
        offline(["one two"], learner=LogisticRegression())


def test_a_saved_model_predicts_the_same_and_holds_no_word(taught, annotated, tmp_path):
    texts = annotated[0]
    taught.save_model(tmp_path / "model")
    assert metaal.load_model(tmp_path / "model").predict(texts).tolist() == taught.predict(texts).tolist()
    long_words = {word for text in texts[:20] for word in text.split() if len(word) > 6}
    stored = (tmp_path / "model").read_bytes()
    assert not any(word.encode(form) in stored for word in long_words for form in ("utf-8", "utf-32-le"))


def test_the_likeliest_label_is_the_prediction_and_mnlp_asks_for_the_least_likely(taught):
    pool = taught.pool()
    likelihoods = TARGET.likelihood(pool.model, pool.data, taught.predictor.predict_encoded(pool.data))
    of_nothing = TARGET.likelihood(pool.model, pool.data, TARGET.encode([[]] * 400, []))
    assert (of_nothing <= likelihoods + 1e-6).all()
    per_word = (np.log(likelihoods) / pool.cost)[pool.open]
    asked = JOB.rules["mnlp"](pool, 5, np.random.default_rng(0))
    assert asked.tolist() == pool.open[np.argsort(per_word)[:5]].tolist()


@pytest.mark.parametrize("strategy", ["learned", *JOB.rules])
def test_every_strategy_empties_a_pool_with_empty_texts_and_copies(annotated, strategy):
    texts, labels = (
        [*some[:12], *some[:12], empty, empty] for some, empty in zip(annotated, ("", []), strict=True)
    )
    loop = offline(texts, strategy=strategy)
    while len(rows := loop.ask(5)):
        loop.tell(rows[1:], [labels[row] for row in rows[1:]])
        loop.reject(rows[:1])
    assert len(loop.labeled) + len(loop.rejected) == len(texts)


def test_a_cell_reads_back_and_classes_can_be_renamed_or_deleted():
    label = [span(0, 2, 'a "b"'), span(3, 4, "é")]
    assert TARGET.parse(TARGET.format(label), "ab c") == label
    assert TARGET.renamed(label, {"é": "e"}) == [label[0], span(3, 4, "e")]
    assert TARGET.without(label, "é") == label[:1]
    assert TARGET.distance(label, [label[0], span(2, 4, "é")]) == pytest.approx(2 / 3)
