"""Train a text classifier from as few labels as possible.

With no arguments it labels made-up support tickets. Give a file with the columns `text` and `label`
to use your own. The first run downloads a small sentence model; `--offline` does without it.
"""

import argparse
from itertools import product

import pandas as pd
from sklearn.model_selection import train_test_split

import metaal
from metaal.tables import read_table

TOPICS = {
    "billing": ["I was charged twice", "my invoice is wrong", "the refund never came", "the price went up"],
    "delivery": [
        "my parcel is late",
        "the box came damaged",
        "tracking shows nothing",
        "nobody rang the bell",
    ],
    "account": ["I forgot my password", "the login fails", "my profile is locked", "the code has expired"],
}
OPENINGS = ["", "Hello, ", "Good morning, ", "Once again ", "Sorry to bother you, but "]
ENDINGS = [".", ". Please help!", " since Monday.", ". What now?", ", and I need an answer today."]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", nargs="?")
parser.add_argument("--model", help="another Hugging Face model, which needs the `embed` extra")
parser.add_argument("--offline", action="store_true")
parser.add_argument("--rounds", type=int, default=5)
arguments = parser.parse_args()

tickets = [
    {"text": "".join(parts), "label": topic}
    for topic, complaints in TOPICS.items()
    for parts in product(OPENINGS, complaints, ENDINGS)
]
table = read_table(arguments.file) if arguments.file else pd.DataFrame(tickets)
pool, test = train_test_split(table, random_state=0)

embed = "none" if arguments.offline else arguments.model
loop = metaal.Loop(pool[["text"]], classes=sorted(set(table["label"])), embed=embed, seed=0)
for done in range(1, arguments.rounds + 1):
    rows = loop.ask(10)
    loop.tell(rows, pool["label"].iloc[rows])  # here a person would read pool["text"].iloc[rows]
    print(f"{10 * done} labels: accuracy {(loop.predict(test) == test['label']).mean():.3f}")
