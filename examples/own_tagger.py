"""Choose which sentences to annotate for a Hugging Face tagger of your own, beside random sampling.

It fine-tunes a token classifier on made-up travel requests. metaal sees only the sentences and, for each,
an array of probabilities with one line for each word. It needs `pip install ".[embed]"`.
"""

import argparse

import numpy as np
import torch
from sklearn.metrics import f1_score
from transformers import AutoModelForTokenClassification, AutoTokenizer

import metaal

NAMES = {
    "city": ["paris", "rome", "oslo", "lima", "cairo", "delhi", "boston", "dublin", "nairobi", "osaka"],
    "day": ["monday", "friday", "tomorrow", "sunday", "today", "easter"],
    "person": ["maria", "john", "chen", "fatima", "olga", "kwame"],
    "meal": ["vegan", "kosher", "halal", "vegetarian"],
    "airline": ["delta", "emirates", "qantas", "lufthansa"],
    "seat": ["aisle", "window", "middle"],
}
REQUESTS = {
    "thanks for your help": 30,
    "book a flight to city": 30,
    "i leave city on day": 28,
    "is it sunny in city": 6,
    "person is coming too": 2,
    "order the meal menu": 1.5,
    "i only fly with airline": 1.5,
    "give me the seat please": 1,
}
"""Each with its share in percent. The name of a class stands for one of its entities."""
TAGS = ["O", *NAMES]
OPENINGS = ["", "hello", "hi there", "okay", "good morning", "one more thing", "sorry", "well"]


def make_sentence(rng: np.random.Generator) -> tuple[list[str], list[int]]:
    request = rng.choice(list(REQUESTS), p=np.array(list(REQUESTS.values())) / 100)
    slots = f"{rng.choice(OPENINGS)} {request}".split()
    words = [str(rng.choice(NAMES[slot])) if slot in NAMES else slot for slot in slots]
    return words, [TAGS.index(slot) if slot in NAMES else 0 for slot in slots]


class Tagger:
    """A word is classified by its first token."""

    def __init__(self, model: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.network = AutoModelForTokenClassification.from_pretrained(model, num_labels=len(TAGS))
        self.optimizer = torch.optim.AdamW(self.network.base_model.parameters(), 1e-4)
        self.optimizer.add_param_group({"params": self.network.classifier.parameters(), "lr": 1e-2})

    def train(self, sentences: list[list[str]], tags: list[list[int]], steps: int) -> None:
        for _ in range(steps):
            batch = torch.randperm(len(sentences))[:16].tolist()
            logits = torch.cat(self.logits([sentences[row] for row in batch]))
            truth = torch.tensor([tag for row in batch for tag in tags[row]])
            self.optimizer.zero_grad()
            torch.nn.functional.cross_entropy(logits, truth).backward()
            self.optimizer.step()

    @torch.no_grad()
    def proba(self, sentences: list[list[str]]) -> list[np.ndarray]:
        return [logits.softmax(1).numpy() for logits in self.logits(sentences)]

    def logits(self, sentences: list[list[str]]) -> list[torch.Tensor]:
        tokens = self.tokenizer(sentences, is_split_into_words=True, padding=True, return_tensors="pt")
        logits = self.network(**tokens).logits
        return [
            logits[row, [tokens.word_to_tokens(row, word).start for word in range(len(words))]]
            for row, words in enumerate(sentences)
        ]


def run(strategy: str, options: argparse.Namespace) -> float:
    """The tagger's macro F1 on the words of new sentences."""
    torch.manual_seed(0)
    rng, tagger = np.random.default_rng(0), Tagger(options.model)
    pool, answers = zip(*(make_sentence(rng) for _ in range(options.rows)), strict=True)
    test, truth = zip(*(make_sentence(rng) for _ in range(options.rows)), strict=True)
    texts, labeled, proba = [" ".join(words) for words in pool], [], None
    # Both strategies get as many sentences, so all cost the same. By default, a sentence costs its words.
    cost = np.ones(len(texts))
    for _ in range(options.rounds):
        rows = metaal.select(
            texts, 10, labeled=labeled, proba=proba, task="entities", cost=cost, strategy=strategy, seed=0
        )
        labeled += rows.tolist()
        tagger.train([pool[row] for row in labeled], [answers[row] for row in labeled], options.steps)
        proba = tagger.proba(list(pool))
    predicted = np.concatenate(tagger.proba(list(test))).argmax(1)
    return f1_score(np.concatenate(truth), predicted, average="macro")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--rows", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=12, help="of training, after each round")
    arguments = parser.parse_args()

    for strategy in ("random", "learned"):
        print(f"{strategy}: macro F1 {run(strategy, arguments):.3f}")
