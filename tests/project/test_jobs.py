"""Each kind of job in a project, with its own default learner and policy."""

from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

import metaal
from metaal import MetaalError
from metaal.project import Session


def answer_all(project, truth, rounds=100, n=20):
    for _ in range(rounds):
        if not len(batch := project.ask(n)):
            break
        project.tell(batch.iloc[:, 0], [truth[row] for row in batch.index], new_classes=True)
    return project.status()


@pytest.fixture
def create(create):
    return lambda data, **options: create(data, **{"strategy": "learned"} | options)


def test_regression_is_audited_by_its_error(create, mail):
    truth = (3 * mail["x"] + np.random.default_rng(0).normal(0, 0.5, 300)).tolist()
    project = create(mail, task="regression", audit=0.4)
    status, exported = answer_all(project, truth, rounds=2, n=50), project.export()
    error = (exported["predicted"] - truth)[exported["label"].isna()]
    assert status.scores["rmse"].low < np.sqrt((error**2).mean()) < status.scores["rmse"].high < 1.5
    assert status.accuracy is None and "RMSE" in str(status)
    assert project.predict(mail)["predicted"].tolist() == pytest.approx(exported["predicted"].tolist())
    with pytest.raises(MetaalError, match="Stop it by `budget`"):
        project.configure(target=0.9)


def test_tags_are_audited_one_by_one_and_can_be_merged_and_deleted(create, mail):
    truth = [
        [tag for tag, has in (("east", x > 1), ("north", y > 1)) if has] for x, y in mail[["x", "y"]].values
    ]
    project = create(mail, task="multilabel", audit=0.4)
    status = answer_all(project, truth, rounds=2, n=50)
    assert status.by_class["east"].recall.estimate > 0.7 and status.scores["f1"].estimate > 0.7
    labels = project.state().rows.labels
    assert labels == {row: truth[row] for row in labels} and [] in labels.values()
    project.delete_class("east")
    assert project.state().rows.labels == {row: ["north"] * ("north" in truth[row]) for row in labels}
    project.undo()
    project.rename_class("east", "north", merge=True)
    assert project.state().rows.labels == {row: ["north"] * bool(truth[row]) for row in labels}


def test_entities_cost_their_words_and_must_lie_in_their_text(create):
    towns = np.random.default_rng(0).choice(["Bern", "Lyon", "Graz"], 80)
    data = pd.DataFrame({"text": [f"🙂 we go to {town} today" for town in towns]})
    truth = [[{"start": 11, "end": 15, "label": "town"}]] * 80
    project = create(data, task="entities", embed="none", audit=0.4, budget=200)
    status = answer_all(project, truth)
    assert (status.labeled, status.spent, status.stop.rule) == (33, 198, "budget")
    assert status.by_class["town"].recall.estimate == 1 and project.export()["predicted"].tolist() == truth
    with pytest.raises(MetaalError, match="outside the text"):
        Session(project, "first", "tab", project.id).answer("id", 0, "labeled", [truth[0][0] | {"end": 22}])


def test_the_budget_goes_by_cost(create, mail, truth):
    prices = np.random.default_rng(0).uniform(1, 10, 300).round(1)
    project = create(mail.assign(minutes=prices), cost="minutes", budget=150)
    status = answer_all(project, truth)
    assert project.layout.width == 2 and status.stop.rule == "budget"
    assert 148 < status.spent == pytest.approx(prices[list(project.state().rows.labels)].sum())
    assert status.spent < 150 + 1e-6


def test_a_signal_is_seen_by_the_strategy_and_not_by_the_learner(create, mail, truth):
    project = create(mail.assign(source=truth, score=mail["x"]), signals=["source", "score"])
    with project.model() as model:
        signals = model.loop.pool().signals
    assert project.layout.width == 2 and signals["source"].tolist() == truth.tolist()
    assert signals["score"].tolist() == mail["x"].tolist()


def test_class_descriptions_predict_before_the_first_label(create):
    data = pd.DataFrame(
        {
            "text": [
                f"{text} {n}" for n in range(10) for text in ("Where is my parcel", "I was charged twice for")
            ]
        }
    )
    project = create(data, classes={"A": "delivery of a package", "B": "billing and payments"})
    assert project.export()["predicted"][:2].tolist() == ["A", "B"]
    project.describe_class("A", "billing and payments")
    project.describe_class("B", "delivery of a package")
    assert project.export()["predicted"][:2].tolist() == ["B", "A"]


def test_the_status_says_how_right_the_suggestions_and_the_export_are(create, mail, truth, tmp_path):
    rng = np.random.default_rng(2)
    suggested = np.where(rng.random(300) < 0.3, rng.choice(["ham", "spam"], 300), truth)
    project = create(mail.assign(guess=[*suggested[:280], *[None] * 20]), suggestions="guess", audit=0.4)
    assert "guess" not in project.ask(0) and project.layout.width == 2
    found, exported = answer_all(project, truth, rounds=2, n=50).suggestions, project.export()
    assert found.suggestions.low < (suggested == truth)[:280].mean() < found.suggestions.high
    assert (
        found.export.low
        < (exported["label"].fillna(exported["predicted"]) == truth).mean()
        <= found.export.high
    )
    project.save_model(tmp_path / "saved.model")
    saved = metaal.load_model(tmp_path / "saved.model")
    with project.model() as model:
        audited = list(model.sample.labels)
    assert saved.quality["accuracy"]["estimate"] == (saved.predict(mail) == truth)[audited].mean()
    assert project.status().accuracy.new_data_low is None
    assert (project.mistakes()["label"] != project.mistakes()["predicted"]).all()
    project.rename_class("spam", "junk")
    cards = Session(project, "first", uuid4().hex, project.id).next_rows(5)
    assert set(project.export()["predicted"]) == {"ham", "junk"} >= {it.suggested or "ham" for it in cards}


@pytest.fixture
def haystack():
    rng = np.random.default_rng(0)
    truth = np.where(rng.random(600) < 0.08, "include", "exclude")
    return pd.DataFrame(
        rng.normal(3.0 * (truth == "include")[:, None], size=(600, 3)), columns=list("xyz")
    ), truth


def test_a_search_stops_where_a_loop_does_and_goes_on_when_rows_are_added(create, haystack):
    data, truth = haystack
    project = create(data[:500], find="include", recall=0.9)
    assert project.classes == ["include", "exclude"]
    status = answer_all(project, truth)
    loop = metaal.Loop(project.encoded_rows().data, find="include", recall=0.9, classes=project.classes)
    while len(rows := loop.ask(20)):
        loop.tell(rows, truth[rows])
    assert status.stop.rule == "recall" and "audit" not in set(project.history()["strategy"])
    assert (status.finding.read, status.finding.low) == (loop.progress.read, loop.progress.lower_bound)
    assert status.finding.read < 500 and status.finding.found >= 0.9 * (truth[:500] == "include").sum()
    project.add(data[500:])
    assert project.status().stop is None
    project.rename_class("include", "keep")
    assert project.status().finding.found == status.finding.found


def test_a_search_that_finds_nothing_claims_nothing(create, haystack):
    status = answer_all(create(haystack[0][:40], find="include", recall=0.95), ["exclude"] * 40)
    assert status.stop is None and "none is labeled 'include'" in str(status)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"find": "inlcude", "label": "kind"}, "Did you mean 'include'"),
        ({"find": "include", "target": 0.9}, "takes no `target`"),
        ({"find": "include", "recall": 95}, "such as 0.95"),
        ({"recall": 0.95}, "--find"),
    ],
)
def test_options_that_do_not_fit_the_job_are_refused(create, haystack, options, message):
    with pytest.raises(MetaalError, match=message):
        create(haystack[0].assign(kind=haystack[1]), **options)
