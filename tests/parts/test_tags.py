import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import metaal
from metaal import MetaalError
from metaal.jobs.multilabel import JOB
from metaal.learners.tags.calibration import f1_thresholds
from metaal.targets.multilabel import TARGET
from metaal.testing import check_strategy


def taught(tagged, learner="auto", n=200, form=np.asarray):
    X, labels = tagged
    loop = metaal.Loop(form(X[:400]), learner, task="multilabel")
    loop.tell(range(n), labels[:n])
    return loop


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_default_learner_beats_a_logistic_regression_for_each_tag(tagged, form):
    X, labels = tagged
    ours, theirs = taught(tagged, form=form), taught(tagged, LogisticRegression(class_weight="balanced"))
    assert ours.predictor.score(form(X[400:]), labels[400:]) > theirs.predictor.score(X[400:], labels[400:])


def test_its_probabilities_are_near_to_how_often_tags_occur(tagged):
    loop = taught(tagged)
    proba = loop.predict_proba(tagged[0][400:])
    truth = np.array([np.isin(loop.classes, label) for label in tagged[1][400:]])
    for low, high in [(0, 0.05), (0.05, 0.3), (0.3, 1)]:
        cells = (low <= proba) & (proba < high)
        assert truth[cells].mean() == pytest.approx(proba[cells].mean(), abs=min(high / 5, 0.07))


def test_names_predict_before_the_first_label():
    texts = {
        "weather": ["It will rain all week", "A storm is coming tonight", "Sunny and hot tomorrow"],
        "football": ["The striker scored twice", "A penalty decided the match", "The keeper saved a goal"],
        "home_cooking": ["Fry the onions in butter", "Bake the bread for an hour", "Simmer the soup"],
    }
    loop = metaal.Loop(
        [text for some in texts.values() for text in some], task="multilabel", classes=list(texts)
    )
    expected = [name for name in texts for _ in range(3)]
    assert loop.classes[loop.predict_proba().argmax(1)].tolist() == expected
    assert all(name in tags for name, tags in zip(expected, loop.predict(), strict=True))


def test_a_tag_without_an_example_or_a_telling_name_is_never_predicted(tagged):
    loop = metaal.Loop(tagged[0], task="multilabel", classes=["unseen"])
    loop.tell(range(20), tagged[1][:20])
    assert not any("unseen" in tags for tags in loop.predict())


def test_a_threshold_is_near_the_best_for_f1():
    rng = np.random.default_rng(0)
    proba = rng.beta(0.2, 6, (20_000, 1))
    truth = rng.random(proba.shape) < proba
    best = max(f1_score(truth, proba > cut) for cut in np.linspace(0.05, 0.5, 10))
    assert f1_score(truth, proba > f1_thresholds(proba)) > best - 0.01 > f1_score(truth, proba > 0.5)


@pytest.mark.parametrize(
    "learner",
    [
        RandomForestClassifier(5, random_state=0),
        OneVsRestClassifier(LogisticRegression()),
        MultiOutputClassifier(LogisticRegression()),
        ClassifierChain(LogisticRegression()),
        RidgeClassifier(),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_an_estimator_of_several_tags_predicts_as_it_does_alone(tagged, learner):
    X, labels = tagged
    loop, binarizer = taught(tagged, learner), MultiLabelBinarizer()
    alone = learner.fit(X[:200], binarizer.fit_transform(labels[:200]))
    assert np.array_equal(binarizer.transform(loop.predict(X)), alone.predict(X))
    assert len(loop.ask(3)) == len(metaal.select(X, 3, model=alone, task="multilabel")) == 3


@pytest.mark.parametrize("learner", [LogisticRegression(), LinearSVC()], ids=["proba", "scores"])
def test_a_plain_classifier_is_fitted_to_each_tag(tagged, learner):
    X, labels = tagged
    loop, binarizer = taught(tagged, learner), MultiLabelBinarizer()
    alone = OneVsRestClassifier(learner).fit(X[:200], binarizer.fit_transform(labels[:200]))
    assert np.array_equal(binarizer.transform(loop.predict(X)), alone.predict(X))
    assert np.array_equal(loop.predict_proba(X) > 0.5, alone.predict(X))


@pytest.mark.parametrize(
    "last", [LogisticRegression(C=100), MultiOutputClassifier(LogisticRegression(C=100))]
)
def test_a_pipeline_reads_the_texts_and_copes_with_tags_that_never_vary(last):
    pipeline = make_pipeline(TfidfVectorizer(), last)
    texts = ["red fox", "blue fox", "red hen", "blue hen"]
    loop = metaal.Loop(texts, pipeline, task="multilabel", classes=["never"], embed="none")
    loop.tell([0, 1], [["always", "red"], ["always"]])
    assert loop.predict(texts[2:]).tolist() == [["always", "red"], ["always"]]


@pytest.mark.parametrize("learner", ["auto", "logistic"])
def test_a_saved_model_predicts_the_same(tagged, learner, tmp_path):
    loop = taught(tagged, learner, 60)
    loop.save_model(tmp_path / "model")
    assert (
        metaal.load_model(tmp_path / "model").predict(tagged[0]).tolist() == loop.predict(tagged[0]).tolist()
    )


@pytest.mark.parametrize(
    ("label", "complaint"),
    [
        ("a", "list of tags"),
        (None, "list of tags"),
        (["a", None], "string or a number"),
        ([float("nan")], "string or a number"),
        ([0, 1, 0], "not a 0 or 1 for every tag"),
        ([{"start": 0, "end": 1, "label": "a"}], 'task="entities"'),
    ],
)
def test_a_bad_label_is_refused_by_its_row_and_nothing_is_kept(label, complaint):
    loop = metaal.Loop(np.eye(9), task="multilabel")
    with pytest.raises(MetaalError, match=f"row 7 .*{complaint}"):
        loop.tell([0, 7], [["a"], label])
    assert loop.answers == {}


def test_tags_come_in_any_collection():
    loop = metaal.Loop(np.eye(9), task="multilabel")
    loop.tell([0, 1, 2], pd.Series([{"b", "a"}, np.array(["a", "a"]), ()]))
    loop.tell(3, ["b", 0])
    assert loop.answers == {0: ["a", "b"], 1: ["a"], 2: [], 3: [0, "b"]}


@given(st.sets(st.text("ab;[] ,", min_size=1).map(str.strip).filter(bool), max_size=3).map(sorted))
def test_a_cell_reads_back(label):
    from metaal.labels import read_cell

    assert read_cell(TARGET.format(label), TARGET, None) == label


@given(st.integers(0, 1000))
def test_the_metrics_are_those_of_scikit_learn(seed):
    truth, predicted = np.random.default_rng(seed).random((2, 20, 4)) < 0.3
    truth[0] = True
    micro, macro = (f1_score(truth, predicted, average=average) for average in ("micro", "macro"))
    ours = [metric(truth, predicted) for metric in TARGET.metrics.values()]
    assert ours == pytest.approx([(micro + macro) / 2, micro, macro])


def cvirs_scores(proba, labeled):
    def distance(ours, theirs):
        if (ours != theirs).all():
            return 1
        joint = entropy(np.bincount(2 * ours + theirs))
        return (2 * joint - entropy(np.bincount(ours)) - entropy(np.bincount(theirs))) / joint if joint else 0

    ranks = abs(2 * proba - 1).argsort(0).argsort(0) + 1
    distances = [np.mean([distance(row > 0.5, known) for known in labeled]) for row in proba]
    return (len(proba) - ranks).sum(1) * distances


@pytest.mark.parametrize(
    ("rule", "scores"),
    [
        ("closest_tag", lambda proba, _: -abs(proba - 0.5).min(1)),
        ("summed_uncertainty", lambda proba, _: (proba * (1 - proba)).sum(1)),
        ("cvirs", cvirs_scores),
    ],
)
def test_a_rule_follows_its_definition(rule, scores):
    rng = np.random.default_rng(0)
    proba, known = rng.random((60, 5)), rng.random((10, 5)) < 0.4
    labels = [np.flatnonzero(row) for row in known]
    options = {"labeled": range(10), "labels": labels, "proba": proba, "task": "multilabel"}
    asked = metaal.select(np.eye(60), 6, strategy=rule, **options)
    assert asked.tolist() == (10 + np.argsort(-scores(proba[10:], known))[:6]).tolist()


@pytest.mark.parametrize("strategy", ["learned", *JOB.rules])
def test_every_strategy_keeps_the_contract(strategy):
    check_strategy(strategy, task="multilabel")
