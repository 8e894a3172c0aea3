"""Keep your own PyTorch training loop, and let metaal choose what to label.

After each round of training, `select` gets the network's embeddings and probabilities.
Needs the `torch` extra.
"""

import argparse

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn

import metaal

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=10)
rounds = parser.parse_args().rounds

pixels, digits = load_digits(return_X_y=True)
X, X_test, truth, y_test = map(
    torch.as_tensor, train_test_split(np.float32(pixels / 16), digits, test_size=500, random_state=0)
)

torch.manual_seed(0)
body, head = nn.Sequential(nn.Linear(64, 64), nn.ReLU()), nn.Linear(64, 10)
network = nn.Sequential(body, head)
optimizer = torch.optim.AdamW(network.parameters(), lr=0.01)

labeled, labels = [], []
embeddings, proba = X.numpy(), None  # an untrained network has nothing to say about the first batch
for _ in range(rounds):
    rows = metaal.select(embeddings, 20, labeled=labeled, labels=labels, proba=proba, seed=0).tolist()
    labeled += rows
    labels += truth[rows].tolist()  # here a person would answer

    for _ in range(60):
        optimizer.zero_grad()
        nn.functional.cross_entropy(
            network(X[labeled]), torch.tensor(labels), label_smoothing=0.05
        ).backward()
        optimizer.step()

    with torch.no_grad():
        hidden = body(X)
        embeddings, proba = hidden.numpy(), head(hidden).softmax(1).numpy()
        accuracy = (network(X_test).argmax(1) == y_test).float().mean()
    print(f"{len(labeled)} labels: accuracy {accuracy:.3f}")
