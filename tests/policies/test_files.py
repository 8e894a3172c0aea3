import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from metaal import Loop, MetaalError, load_policy
from metaal.envs import COLUMNS
from metaal.policies import Policy

FEATURES = COLUMNS[:-1]
FIXTURES = Path(__file__).parent / "fixtures"


def resigned(change):
    """The text of a policy that is damaged under a correct checksum."""
    content = json.loads((FIXTURES / "version-1.json").read_text())
    del content["checksum"]
    change(content)
    checksum = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return json.dumps(content | {"checksum": checksum}).encode()


def test_a_version_1_file_finds_each_of_its_features_by_name():
    names, rng = json.loads((FIXTURES / "version-1.json").read_text())["features"], np.random.default_rng(0)
    weights, hidden, features = (
        rng.normal(size=len(names)),
        rng.normal(size=len(names)),
        rng.normal(size=(50, len(FEATURES))),
    )
    terms = [
        {"kind": "linear", "weights": weights.tolist()},
        {"kind": "network", "layers": [{"weights": [hidden.tolist()], "bias": [1]}]},
        {
            "kind": "trees",
            "roots": [0],
            "feature": [len(names) - 1, 0, 0],
            "threshold": [0, -2, 2],
            "left": [1, 0, 0],
        },
    ]
    policy = Policy.from_json(resigned(lambda content: content.update(terms=terms))).widened(FEATURES)
    old = features[:, [list(FEATURES).index(name) for name in names]]
    expected = old @ (weights + hidden) + 1 + 2 * np.sign(old[:, -1])
    assert policy.score(features) == pytest.approx(expected, abs=1e-4)
    assert Policy.from_json(policy.to_json()) == policy


def test_a_version_1_file_still_opens_and_scores_the_same():
    features = np.zeros((2, len(FEATURES)), np.float32)
    features[1, 1] = 1
    silu = 2 / (1 + np.exp(-2))
    assert load_policy(FIXTURES / "version-1.json").widened(FEATURES).score(features) == pytest.approx(
        [0.25, -3 + silu - 0.5]
    )


def test_a_file_of_feature_version_2_still_gives_each_feature_its_weight():
    path = FIXTURES / "feature-version-2.json"
    scores = dict(zip(FEATURES, load_policy(path).score(np.eye(len(FEATURES))), strict=True))
    assert [scores[name] for name in json.loads(path.read_text())["features"]] == list(range(1, 62))


@pytest.mark.parametrize("name", ["network", "ppo", "lightgbm"])
def test_a_shipped_policy_was_trained_and_survives_saving(name, tmp_path, blobs):
    policy = load_policy(name)
    assert policy.provenance.method == name
    policy.save(tmp_path / "copy.json")
    assert (
        Loop(blobs[0], strategy=tmp_path / "copy.json").ask(5).tolist()
        == Loop(blobs[0], strategy=name).ask(5).tolist()
    )


def test_learned_names_a_trained_policy_for_each_task():
    for task in ("classification", "regression"):
        policy = Loop([[0.0]], task=task).strategy
        assert policy.task == task
        assert policy.provenance.episodes > 0


def test_other_line_ends_and_indentation_do_no_harm():
    text = (FIXTURES / "version-1.json").read_text()
    resaved = json.dumps(json.loads(text), indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    assert Policy.from_json(resaved).to_json() == Policy.from_json(text).to_json()


def test_a_file_that_is_replaced_is_read_again(tmp_path):
    for name in ("ppo", "lightgbm"):
        load_policy(name).save(tmp_path / "policy.json")
        assert load_policy(tmp_path / "policy.json").to_json() == load_policy(name).to_json()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: b"", "cut short"),
        (lambda text: b"[" * 200_000, "not valid JSON"),
        (lambda text: pickle.dumps({"weights": [1]}), "pickles"),
        (lambda text: b"[1, 2]", "not a metaal policy"),
        (lambda text: text.replace(b"-3.0", b"-4.0"), "changed after it was saved"),
        (lambda text: text.replace(b'"feature_version":1', b'"feature_version":0'), "feature version 0"),
        (lambda text: text.replace(b'"version":1', b'"version":99'), "version 99"),
        (lambda text: resigned(lambda c: c["features"].append("margin")), "exactly the features"),
        (lambda text: resigned(lambda c: c["terms"][0]["weights"].pop()), "exactly the features"),
        (lambda text: resigned(lambda c: c["terms"][1]["layers"][0]["bias"].append(1)), "one bias"),
        (lambda text: resigned(lambda c: c["terms"][2].update(left=[1, 1, 0])), "children that come after"),
        (lambda text: resigned(lambda c: c["terms"][2].update(left=[2, 0, 0])), "children that come after"),
        (lambda text: resigned(lambda c: c["terms"][2].update(feature=[999, 0, 0])), "exactly the features"),
        (lambda text: resigned(lambda c: c["terms"][2].update(threshold=[0, 0, float("nan")])), "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(damage, cause, tmp_path):
    (tmp_path / "bad.json").write_bytes(damage((FIXTURES / "version-1.json").read_bytes()))
    with pytest.raises(MetaalError, match=cause):
        load_policy(tmp_path / "bad.json")


def test_policies_that_have_scored_can_still_be_compared():
    first, second = (Policy.from_json((FIXTURES / "version-1.json").read_bytes()) for _ in range(2))
    for policy in (first, second):
        policy.score(np.zeros((2, len(policy.features)), np.float32))
    assert first == second != first.with_terms(first.terms[:1])


def test_a_misspelled_task_is_named():
    with pytest.raises(MetaalError, match="Did you mean 'regression'"):
        load_policy("learned", "regresion")
