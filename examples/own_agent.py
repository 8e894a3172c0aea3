"""Train a reinforcement learning agent of your own in the environment, and label with it.

The agent sees three built-in features and a signal: the source of each row. It has to find out from its
rewards that one source is labeled at random.
"""

import argparse

import numpy as np
from stable_baselines3 import PPO
from unreliable_source import make_dataset

import metaal
from metaal.envs import AgentStrategy, LabelingVectorEnv
from metaal.envs.sb3 import RelativeRewardVecEnv
from metaal.training.network import CandidatePolicy

FEATURES = ["margin", "entropy", "pick_distance"]


def mean_accuracy(strategy, seed):
    """Against the true classes of new rows, averaged over four batches."""
    table, truth = make_dataset(seed)
    X, labels = table.drop(columns="label"), table["label"].to_numpy()
    loop, scores = metaal.Loop(X[:600], "logistic", strategy, signals="source"), []
    for _ in range(4):
        rows = loop.ask(10)
        loop.tell(rows, labels[rows])
        scores.append(np.mean(loop.predict(X[600:]) == truth[600:]))
    return 100 * np.mean(scores)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=20_000)
parser.add_argument("--datasets", type=int, default=20, help="how many fresh ones to compare on")
options = parser.parse_args()

# Eight copies play each job, and each is rewarded for its lead over the others.
envs = LabelingVectorEnv(
    32,
    copies=8,
    tasks=[make_dataset(seed)[0] for seed in range(10)],
    features=FEATURES,
    signals="source",
    learners="quick_logistic",
    budget=20,
)
# CandidatePolicy scores every candidate with one network. The stock "MlpPolicy" runs too, but learns slowly.
agent = PPO(CandidatePolicy, RelativeRewardVecEnv(envs), 3e-3, n_steps=20, batch_size=160, n_epochs=2, seed=0)
agent.learn(options.steps)

strategies = AgentStrategy(agent, columns=envs.columns), "learned"
fresh = range(100, 100 + options.datasets)
ours, shipped = (np.mean([mean_accuracy(one, seed) for seed in fresh]) for one in strategies)
print(f"Accuracy on fresh datasets: ours {ours:.1f}, learned {shipped:.1f}, lead {ours - shipped:.1f}")
