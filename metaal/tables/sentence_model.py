"""The default model of what texts and their words mean."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables.minilm import LAST_LAYER, MIDDLE_LAYER, MiniLM

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NAME_AND_REVISION = f"{NAME}@{REVISION}"
WIDTH = 384
UNKNOWN_TOKEN = 100
WINDOW_TOKENS = 126
"""With the start and end tokens, this is the length that the model was trained on."""
MAX_WINDOWS = 8
REMEMBERED_TEXTS = 20_000


class SentenceModel:
    """Turns texts, or their words, into vectors. Get the one instance from `load_sentence_model`."""

    def __init__(self, model_file: str, tokenizer_file: str) -> None:
        from tokenizers import Tokenizer

        self._network = MiniLM(model_file)
        self._tokenizer = Tokenizer.from_file(tokenizer_file)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._recent: OrderedDict[bytes, Array] = OrderedDict()
        self._lock = threading.Lock()

    def text_vectors(self, texts: Sequence[str]) -> Array:
        """A vector of length 1 for each text. The vectors of recent texts are remembered."""
        keys = [hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts]
        with self._lock:
            vectors = {key: self._recent[key] for key in keys if key in self._recent}
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
        vectors.update(zip(new, self._new_vectors(list(new.values())), strict=True))
        self._remember(vectors)
        return np.array([vectors[key] for key in keys], np.float32).reshape(len(texts), WIDTH)

    def word_vectors(self, texts: Sequence[Sequence[str]]) -> list[Array]:
        """For each text, given as a list of its words, a matrix with each word's vector in its context."""
        pieces = [[self._tokens(word) or [UNKNOWN_TOKEN] for word in words] for words in texts]
        windows = [_windows(list(chain.from_iterable(words))) for words in pieces]
        found = dict(self._network.token_vectors(list(chain.from_iterable(windows)), MIDDLE_LAYER))
        in_order = (found.pop(position)[1:-1] for position in range(len(found)))
        return [
            _mean_of_pieces(np.vstack([next(in_order) for _ in its_windows]), words)
            for words, its_windows in zip(pieces, windows, strict=True)
        ]

    def characters_per_token(self, texts: Sequence[str]) -> float:
        """About 4 for English. It is near 1 for text that the model must spell out, such as Chinese."""
        n_characters = sum(len("".join(text.split())) for text in texts)
        n_tokens = sum(len(self._tokens(text)) for text in texts)
        return n_characters / max(n_tokens, 1)

    def _new_vectors(self, texts: list[str]) -> list[Array]:
        """The direction of the mean of each text's token vectors."""
        windows = [_spread_out(_windows(self._tokens(text))) for text in texts]
        counts = np.array([len(its_windows) for its_windows in windows], int)
        sums = np.empty((counts.sum(), WIDTH), np.float32)
        for position, vectors in self._network.token_vectors(list(chain.from_iterable(windows)), LAST_LAYER):
            sums[position] = vectors.sum(0)
        totals = np.add.reduceat(sums, counts.cumsum() - counts)
        totals[abs(totals) < 1e-12] = 0  # Unused dimensions hold about 1e-33, whose products are slow.
        return [total / np.linalg.norm(total) for total in totals]

    def _tokens(self, text: str) -> list[int]:
        whole_characters = text.encode(errors="replace").decode()
        return self._tokenizer.encode(whole_characters, add_special_tokens=False).ids

    def _remember(self, vectors: dict[bytes, Array]) -> None:
        with self._lock:
            for key, vector in vectors.items():
                self._recent[key] = vector
                self._recent.move_to_end(key)
            while len(self._recent) > REMEMBERED_TEXTS:
                self._recent.popitem(last=False)


@cache
def load_sentence_model() -> SentenceModel:
    """The first call on a machine downloads 24 MB. Later ones don't use the network."""
    from huggingface_hub import hf_hub_download

    try:
        model_file = hf_hub_download(NAME, "onnx/model_quantized.onnx", revision=REVISION)
        tokenizer_file = hf_hub_download(NAME, "tokenizer.json", revision=REVISION)
    except Exception as error:  # The hub, its HTTP client and the disk each have errors of their own.
        raise MetaalError(
            f"The sentence model {NAME} can't be downloaded from the Hugging Face Hub "
            f"({type(error).__name__}). It is needed once, so connect and try again. Or start with "
            '--embed none (embed="none"), which encodes texts by their letters alone and needs no download.'
        ) from error
    return SentenceModel(model_file, tokenizer_file)


def _windows(tokens: list[int]) -> list[Array]:
    """The fewest parts of equal length that the model can take."""
    n_windows = -(-len(tokens) // WINDOW_TOKENS)
    return np.array_split(np.array(tokens), n_windows) if n_windows > 1 else [np.array(tokens, np.int64)]


def _spread_out(windows: list[Array]) -> list[Array]:
    """To bound its time, a very long text is read in places from its start to its end."""
    if len(windows) <= MAX_WINDOWS:
        return windows
    return [windows[round(position)] for position in np.linspace(0, len(windows) - 1, MAX_WINDOWS)]


def _mean_of_pieces(token_vectors: Array, words: list[list[int]]) -> Array:
    counts = np.array([len(pieces) for pieces in words], int)
    sums = np.add.reduceat(token_vectors, counts.cumsum() - counts)
    return (sums / counts[:, None]).astype(np.float32)
