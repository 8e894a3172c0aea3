"""Let a small zero-shot model label every text, and check only the rows where that gains most.

With no arguments it uses made-up support tickets. Give a file with the columns `text` and `label` to use
your own; its labels stand in for the person who checks. It needs the `embed` extra and a download.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import metaal
from metaal.tables import read_table

TOPICS = {
    "billing": ["I was charged twice", "my invoice is wrong", "the refund never came", "the price went up"],
    "delivery": ["my parcel is late", "the box came damaged", "tracking shows nothing", "nobody rang"],
    "login": ["I forgot my password", "I can't sign in", "my profile is locked", "the code has expired"],
}
OPENINGS = ["", "Hello, ", "Once again ", "Sorry to bother you, but "]
ENDINGS = [".", ". Please help!", " since Monday.", ", and I need an answer today."]


@torch.no_grad()
def zero_shot(texts, classes, model_name):
    """For each text, the class that the model finds the likeliest answer to a question about its topic."""
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModelForSeq2SeqLM.from_pretrained(model_name)
    question = f"What is this about? Options: {', '.join(classes)}."
    answers = tokenizer(classes, padding=True, return_tensors="pt")
    labels = []
    for text in texts:
        prompt = tokenizer(f"{text[:1000]}\n{question}", return_tensors="pt")
        encoded = model.encoder(**prompt).last_hidden_state.expand(len(classes), -1, -1)
        logits = model(encoder_outputs=(encoded,), labels=answers.input_ids).logits
        token_scores = logits.log_softmax(-1).gather(-1, answers.input_ids[..., None])[..., 0]
        labels.append(classes[(token_scores * answers.attention_mask).sum(1).argmax()])
    return labels


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", nargs="?")
parser.add_argument("--model", default="google/flan-t5-small")
parser.add_argument("--rows", type=int, default=1000, help="the most rows to use")
parser.add_argument("--rounds", type=int, default=4)
arguments = parser.parse_args()

tickets = [
    {"text": "".join(parts), "label": topic}
    for topic, complaints in TOPICS.items()
    for parts in product(OPENINGS, complaints, ENDINGS)
]
table = read_table(arguments.file) if arguments.file else pd.DataFrame(tickets)
table = table.sample(frac=1, random_state=0).head(arguments.rows)
texts, truth = table["text"].tolist(), table["label"].astype(str).to_numpy()

suggestions = zero_shot(texts, sorted(set(truth)), arguments.model)
print(f"model-labelled, unchecked: accuracy {np.mean(suggestions == truth):.3f}")

loop = metaal.Loop(texts, classes=set(truth), suggestions=suggestions)
for _ in range(arguments.rounds):
    rows = loop.ask(5)
    loop.tell(rows, truth[rows])  # here a person would read these texts
    print(f"{len(loop.labeled)} checked: accuracy {np.mean(loop.predict() == truth):.3f}")
