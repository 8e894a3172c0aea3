import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_iris
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from metaal import Loop, MetaalError, select
from metaal.learners import LEARNERS
from metaal.learners.members import members_of
from metaal.learners.plain import PlainForest

X, Y = load_iris(return_X_y=True)
X = X - X.mean(0)
NAMES = np.array(["a", "b", "c"])[Y]
ROWS = np.arange(0, 150, 5)


def taught(learner, X=X, y=NAMES, **more):
    loop = Loop(X, learner, **{"strategy": "committee", **more})
    loop.tell(ROWS, y[ROWS])
    return loop


def opinions(loop):
    pool = loop.pool()
    members = members_of(pool.model, pool.data, pool.labeled, pool.y, np.random.default_rng(0))
    return np.array(list(members(np.arange(len(pool.data)))))


@pytest.mark.parametrize(("task", "name"), [(task, name) for task in LEARNERS for name in LEARNERS[task]])
def test_every_named_learner_learns_and_forms_a_committee(task, name):
    if name == "mlp":
        pytest.importorskip("torch")
    loop = taught(name, y=Y, task=task)
    assert np.mean(loop.predict().round() == Y) > 0.85
    assert len(set(loop.ask(5))) == 5


@pytest.mark.parametrize("y", [NAMES, Y == 1])
def test_logistic_probabilities_are_scikit_learns_own(y):
    loop = taught("logistic", y=y)
    assert np.allclose(loop.predict_proba(), loop.model.predict_proba(X), rtol=1e-12, atol=0)


@pytest.mark.parametrize(
    ("learner", "count"),
    [
        (RandomForestClassifier(7), 7),
        (make_pipeline(StandardScaler(), RandomForestClassifier(7)), 7),
        (VotingClassifier([("a", GaussianNB()), ("b", LogisticRegression())], voting="soft"), 2),
    ],
)
def test_an_ensembles_members_average_to_it(learner, count):
    loop = taught(learner, pd.DataFrame(X, columns=list("wxyz")))
    members = opinions(loop)
    assert len(members) == count
    assert np.allclose(members.mean(0), loop.predict_proba())


@pytest.mark.parametrize(
    "form", [sparse.csr_array, lambda X: np.where(X > 0.8, np.nan, X), np.asfortranarray]
)
def test_each_tree_says_what_scikit_learn_has_it_say(form):
    digits = load_digits()
    rows = form(digits.data / 16)
    forest = RandomForestClassifier(3, random_state=0).fit(rows[:200], digits.target[:200])
    for ours, tree in zip(PlainForest(forest).outputs(rows), forest.estimators_, strict=True):
        assert np.array_equal(ours, tree.predict_proba(rows))


@pytest.mark.parametrize("learner", [KNeighborsClassifier(), GridSearchCV(LogisticRegression(), {"C": [1]})])
def test_a_learner_that_needs_more_labels_says_so_and_works_once_it_has_them(learner):
    loop = Loop(X, learner, "margin")
    loop.tell([0, 1, 50], NAMES[[0, 1, 50]])
    for call in (loop.ask, loop.predict):
        with pytest.raises(MetaalError, match=r"(?s)3 labels \(1 in the rarest class\).*label more rows"):
            call()
    assert not len(loop.pending)
    loop.tell(ROWS, NAMES[ROWS])
    assert len(loop.ask(5)) == 5


@pytest.mark.parametrize("name", ["logistic", "forest"])
def test_a_quick_learner_refuses_a_sparse_pool_at_once_but_predicts_sparse_rows(name):
    with pytest.raises(MetaalError, match=f"only dense rows.*Use .*'{name}'"):
        Loop(sparse.csr_array(X), f"quick_{name}")
    loop = taught(f"quick_{name}")
    assert np.array_equal(loop.predict(sparse.csr_array(X)), loop.predict())


@pytest.mark.parametrize(
    "learner", [RidgeClassifier(class_weight={"b": 2}), GradientBoostingClassifier(n_estimators=2)]
)
def test_other_learners_are_refitted_with_their_classes_aligned(learner):
    loop = taught(learner, classes=["aa"])
    members = opinions(loop)
    assert members.std(0).max() > 0
    assert not members[..., 1].any()
    assert np.mean(loop.classes[members.mean(0).argmax(1)] == NAMES) > 0.75


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["auto", "logistic", "forest", "boosting"])
def test_classes_of_one_label_cause_no_warning(name):
    assert len(taught(name, y=np.arange(150), strategy="margin").ask(3)) == 3


def test_probabilities_alone_make_no_committee():
    with pytest.raises(MetaalError, match="several models"):
        select(X, 3, labeled=ROWS, labels=Y[ROWS], proba=np.eye(3)[Y], strategy="bald")


def test_rules_import_neither_torch_nor_scikit_learn():
    code = (
        "import sys, numpy, metaal; metaal.select(numpy.eye(5), 2, strategy='coreset');"
        "assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


class TestNetworks:
    @pytest.fixture(autouse=True)
    def torch(self):
        return pytest.importorskip("torch")

    def test_dropout_passes_differ_but_repeat_and_leave_no_trace(self, torch):
        state = torch.get_rng_state()
        loop = taught("mlp")
        before, passes = loop.predict_proba(), opinions(loop)
        assert len(passes) == 20
        assert passes.std(0).max() > 0.05
        assert np.array_equal(passes, opinions(taught("mlp")))
        assert np.array_equal(before, loop.predict_proba())
        assert torch.equal(state, torch.get_rng_state())
        assert loop.model.embed(X).shape == (150, 64)

    @pytest.mark.parametrize("strategy", ["bald", "badge"])
    def test_a_users_convolutional_module(self, torch, strategy):
        from metaal.learners import TorchClassifier

        nn, digits = torch.nn, load_digits()
        torch.manual_seed(0)
        layers = (
            nn.Conv2d(1, 4, 3),
            nn.BatchNorm2d(4),
            nn.ReLU(),
            nn.Flatten(),
            nn.Dropout(),
            nn.Linear(144, 10),
        )
        module = nn.Sequential(*layers)
        untrained = module[0].weight.clone()
        loop = Loop(
            digits.images[:400], TorchClassifier(module, input_shape=(1, 8, 8), min_steps=60), strategy
        )
        loop.tell(range(60), digits.target[:60])
        before = loop.predict_proba()
        loop.ask(5)
        assert np.mean(loop.predict() == digits.target[:400]) > 0.7
        assert np.array_equal(before, loop.predict_proba())
        assert torch.equal(module[0].weight, untrained)

    def test_too_few_outputs(self, torch):
        from metaal.learners import TorchClassifier

        with pytest.raises(MetaalError, match="3 classes"):
            taught(TorchClassifier(torch.nn.Linear(4, 2))).predict()
        assert taught(TorchClassifier(torch.nn.Linear, min_steps=1)).predict_proba().shape == (150, 3)
