"""Train a stable-baselines3 agent of your own in the environment, and label with it."""

import argparse

import gymnasium
import numpy as np
from sklearn.datasets import load_digits
from stable_baselines3 import A2C

import metaal
from metaal.envs import AgentStrategy
from metaal.training.network import CandidatePolicy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=20_000)
steps = parser.parse_args().steps

env = gymnasium.make("metaal.envs:metaal/Labeling-v0", tasks=[], budget=40)

# CandidatePolicy scores every candidate with one network. The stock "MlpPolicy" runs too.
agent = A2C(CandidatePolicy, env, n_steps=40, seed=0).learn(steps)

X, y = load_digits(return_X_y=True)
loop = metaal.Loop(X / 16, "logistic", strategy=AgentStrategy(agent))
for _ in range(5):
    rows = loop.ask(10)
    loop.tell(rows, y[rows])
print(f"50 labels, accuracy {np.mean(loop.predict() == y):.3f}")
