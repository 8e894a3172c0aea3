from dataclasses import replace
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    f1_score,
    matthews_corrcoef,
    zero_one_loss,
)

from metaal import Loop, MetaalError, load_policy
from metaal.datasets import Dataset
from metaal.envs import COLUMNS, LabelingEnv, LabelingVectorEnv, Settings
from metaal.envs.episode import Episode

SMALL = {"tasks": [], "budget": 12, "batch_size": 4, "pool_size": 150, "test_size": 100}


@pytest.fixture
def on_blobs(blobs):
    return {
        "tasks": [Dataset("blobs", *blobs)],
        "synthetic": 0,
        "vary": False,
        "budget": 30,
        "learners": "logistic",
    }


@pytest.mark.filterwarnings("error")
def test_passes_the_checker_with_no_arguments():
    env = gymnasium.make("metaal.envs:metaal/Labeling-v0")
    check_env(env.unwrapped)
    assert env.observation_space.shape == (128, len(COLUMNS))


def test_picks_the_rows_that_a_loop_picks(on_blobs):
    policy = load_policy("learned")
    env = LabelingEnv(**on_blobs, features=policy.features)
    observation, done = env.reset(seed=0)[0], False
    while not done:
        scores = np.where(observation[:, -1] > 0, policy.score(observation[:, :-1]), -np.inf)
        observation, _, done, _, _ = env.step(scores.argmax())
    split, played = env.episode.scenario.split, env.episode.simulation.loop
    loop = Loop(split.pool.X, "logistic", seed=played.seed)
    for _ in range(3):
        rows = loop.ask(10)
        loop.tell(rows, split.pool.y[rows])
    assert loop.answers == played.answers


def test_hidden_labels_do_not_reach_the_observation(on_blobs):
    env = LabelingEnv(**on_blobs)
    env.reset(seed=0)
    job = env.episode.scenario

    def play(split):
        episode = Episode(replace(job, split=split), seed=0, features=COLUMNS[:-1])
        for slot in range(25):
            episode.pick(slot)
        return episode

    first = play(job.split)
    told = np.isin(np.arange(len(job.split.pool.y)), first.simulation.loop.labeled)
    pool, test = job.split.pool, job.split.test
    second = play(
        replace(
            job.split, pool=replace(pool, y=np.where(told, pool.y, 0)), test=replace(test, y=test.y[::-1])
        )
    )
    assert first.score() != second.score()
    np.testing.assert_array_equal(first.observe(), second.observe())


@pytest.mark.parametrize(
    ("reward", "reference"),
    [
        ("accuracy", accuracy_score),
        ("balanced_accuracy", balanced_accuracy_score),
        ("macro_f1", lambda *labels: f1_score(*labels, average="macro")),
        (matthews_corrcoef, matthews_corrcoef),
        (zero_one_loss, lambda *labels: -zero_one_loss(*labels)),
    ],
)
def test_rewards_add_up_to_the_test_score(on_blobs, reward, reference):
    env = LabelingEnv(**on_blobs | {"budget": 25, "reward": reward})
    start = env.reset(seed=1)[1]["score"]
    steps = [env.step(0) for _ in range(25)]
    assert [i for i, step in enumerate(steps) if step[4]["round_ended"]] == [9, 19, 24]
    assert [step[2] for step in steps] == [False] * 24 + [True]
    split, rows = env.episode.scenario.split, env.episode.simulation.loop.labeled
    predicted = LogisticRegression().fit(split.pool.X[rows], split.pool.y[rows]).predict(split.test.X)
    assert len(rows) == 25
    assert start + sum(step[1] for step in steps) == pytest.approx(reference(split.test.y, predicted))


def test_a_long_job_has_as_many_rounds_of_larger_batches():
    env = LabelingEnv(tasks=[], long_jobs=1, budget=30)
    env.reset(seed=0)
    scenario = env.episode.scenario
    assert scenario.budget == 3 * scenario.batch_size in range(60, 181, 30)


def test_a_pool_smaller_than_the_budget_ends_the_episode():
    env = LabelingEnv(**SMALL | {"pool_size": 5, "flaws": {"junk": 1}})
    assert env.reset(seed=0)[0][:, -1].sum() == 5
    assert [env.step(127)[2] for _ in range(5)] == [False] * 4 + [True]


def test_vector_copies_share_their_jobs_with_any_number_of_workers():
    def play(workers):
        envs = gymnasium.make_vec("metaal.envs:metaal/Labeling-v0", 4, copies=2, workers=workers, **SMALL)
        starts = envs.reset(seed=0)[1]["score"]
        steps = [envs.step(np.array([0, 1, 2, 3])) for _ in range(14)]
        envs.close()
        assert starts[0] == starts[1] != starts[2] == starts[3]
        assert [step[2].all() for step in steps] == [False] * 11 + [True, False, False]
        assert steps[-1][0] in envs.observation_space
        return steps[-1][0]

    np.testing.assert_allclose(play(1), play(2), atol=1e-5)


def test_steps_hundreds_of_episodes_at_once():
    envs = LabelingVectorEnv(200, **SMALL | {"pool_size": 20, "batch_size": 1})
    envs.reset(seed=0)
    observations, *_ = envs.step(envs.action_space.sample())
    assert (observations[:, :, -1].sum(1) == 19).all()


def test_a_stock_agent_trains_on_it():
    agents = pytest.importorskip("stable_baselines3")
    agent = agents.A2C("MlpPolicy", LabelingEnv(**SMALL), seed=0)
    before = agent.policy.parameters_to_vector()
    assert (agent.learn(30).policy.parameters_to_vector() != before).any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("buget = 5", "Did you mean 'budget'"),
        ("budget = 0", "budget is 0"),
        ("budget = ", "line 1"),
        ("reward = 'f1'", "macro_f1"),
        ("learners = ['forrest']", "Did you mean 'forest'"),
        ("flaws = {junk = 0.7, rare = 0.7}", "sum to 1"),
        ("task = 'regression'\nflaws = {noisy = 0.01}", "about classes"),
        ("pool_size = 10_000_000_000", "pool_size is"),
        ("flaws = {dirt = 0.1}", "no flaw 'dirt'"),
    ],
)
def test_a_bad_definition_names_its_fault(text, cause, tmp_path):
    (tmp_path / "env.toml").write_text(text + "\n")
    with pytest.raises(MetaalError, match=cause):
        Settings.of(tmp_path / "env.toml")


@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_stable_baselines3_makes_it_by_name():
    makers = pytest.importorskip("stable_baselines3.common.env_util")
    envs = makers.make_vec_env("metaal.envs:metaal/Labeling-v0", 2, env_kwargs=SMALL)
    assert envs.reset().shape == (2, 128, len(COLUMNS))


def test_a_bad_step_is_refused_before_any_episode_moves():
    envs = LabelingVectorEnv(2, **SMALL | {"batch_size": 2})
    with pytest.raises(MetaalError, match="Call `reset`"):
        envs.step([0, 0])
    envs.reset(seed=0)
    for actions in ([0, 128], [0, 0, 0], [0]):
        with pytest.raises(MetaalError, match="Give 2 actions"):
            envs.step(actions)
    assert not envs.step([0, 0])[-1]["round_ended"].any()


def test_a_reward_of_your_own_is_given_your_own_labels(blobs):
    names = np.where(blobs[1] == 0, "spam", "ham")
    env = LabelingEnv(tasks=(blobs[0], names), reward=partial(f1_score, pos_label="spam"), budget=20)
    env.reset(seed=0)
    assert [env.step(0)[4]["score"] for _ in range(20)][-1] > 0.4


def test_own_features_are_columns_of_any_size():
    env = LabelingEnv(**SMALL, features={"row": lambda pool, rows: 1000 * rows})
    observation = env.reset(seed=0)[0]
    assert env.columns == [*COLUMNS[:-1], "row", "open"]
    assert observation in env.observation_space
    np.testing.assert_array_equal(observation[:, -2], 1000 * env.episode.batch.rows)


def test_a_budget_goes_by_cost():
    env = LabelingEnv(**SMALL | {"priced": 1, "budget": 40, "batch_size": 1})
    observation, done = env.reset(seed=0)[0], False
    while not done:
        prices = np.where(observation[:, -1] > 0, observation[:, env.columns.index("cost")], np.inf)
        observation, _, done, _, _ = env.step(prices.argmin())
    paid = env.episode.scenario.split.pool.cost[env.episode.simulation.loop.labeled]
    assert 40 <= paid.sum() < 40 + paid.max()
    assert len(paid) > 25


def test_the_vector_environment_reports_an_episode_s_end_as_gymnasium_s_own_does():
    ours = LabelingVectorEnv(2, **SMALL)
    theirs = SyncVectorEnv([partial(LabelingEnv, **SMALL)] * 2, autoreset_mode=AutoresetMode.SAME_STEP)
    infos = []
    for envs in (ours, theirs):
        envs.reset(seed=0)
        infos.append([envs.step(np.zeros(2, int))[-1] for _ in range(12)][-1])
    assert infos[0].keys() == infos[1].keys()
    assert infos[0]["final_info"].keys() == infos[1]["final_info"].keys()
    np.testing.assert_array_equal(infos[0]["final_obs"][1], infos[1]["final_obs"][1])


def test_a_reset_mask_restarts_only_its_environments():
    envs = LabelingVectorEnv(2, **SMALL)
    envs.reset(seed=0)
    before = envs.step([0, 0])[0]
    after = envs.reset(options={"reset_mask": np.array([False, True])})[0]
    np.testing.assert_array_equal(after[0], before[0])
    assert after[1, 0, -1] > before[1, 0, -1]


def test_stable_baselines3_gets_masks_and_terminal_observations():
    pytest.importorskip("stable_baselines3")
    from metaal.envs.sb3 import RelativeRewardVecEnv

    envs = RelativeRewardVecEnv(LabelingVectorEnv(2, copies=2, **SMALL))
    envs.reset()
    observations = envs.step(np.array([0, 1]))[0]
    np.testing.assert_array_equal(envs.env_method("action_masks"), observations[:, :, -1] > 0)
    infos = [envs.step(np.array([0, 1]))[3] for _ in range(11)][-1]
    assert [info["terminal_observation"].shape for info in infos] == [observations[0].shape] * 2
