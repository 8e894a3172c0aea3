"""The default model of what a text means: all-MiniLM-L6-v2, quantized, on onnxruntime."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from metaal.arrays import Array
from metaal.errors import MetaalError

NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NAME_AND_REVISION = f"{NAME}@{REVISION}"
WIDTH = 384
START_TOKEN, END_TOKEN, UNKNOWN_TOKEN = 101, 102, 100
WINDOW_TOKENS = 126
"""With the start and end tokens, this is the length that the model was trained on."""
MAX_WINDOWS = 8
REMEMBERED_TEXTS = 20_000
LAST_LAYER = "last_hidden_state"
MIDDLE_LAYER = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
"""Here a token's vector still describes its own word. By the last layer, it describes the sentence."""


class SentenceModel:
    """Turns texts, or their words, into vectors. Get the one instance from `load_sentence_model`."""

    def __init__(self, model_file: str, tokenizer_file: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Threads gain more by each taking texts of its own.
        model = Path(model_file).read_bytes() + _extra_output(MIDDLE_LAYER)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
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
        vectors.update(zip(new, _in_threads(self._text_vector, list(new.values())), strict=True))
        self._remember(vectors)
        return np.array([vectors[key] for key in keys], np.float32).reshape(len(texts), WIDTH)

    def word_vectors(self, texts: Sequence[Sequence[str]]) -> list[Array]:
        """For each text, given as a list of its words, a matrix with each word's vector in its context."""
        return _in_threads(self._word_vectors, texts)

    def characters_per_token(self, texts: Sequence[str]) -> float:
        """About 4 for English. It is near 1 for text that the model must spell out, such as Chinese."""
        n_characters = sum(len("".join(text.split())) for text in texts)
        n_tokens = sum(len(self._tokens(text)) for text in texts)
        return n_characters / max(n_tokens, 1)

    def _text_vector(self, text: str) -> Array:
        """The mean of the tokens' vectors. A very long text is read in places from its start to its end."""
        windows = _windows(self._tokens(text))
        read = np.linspace(0, len(windows) - 1, min(len(windows), MAX_WINDOWS)).round().astype(int)
        total = sum(self._token_vectors(windows[position], LAST_LAYER).sum(0) for position in read)
        return total / np.linalg.norm(total)

    def _word_vectors(self, words: Sequence[str]) -> Array:
        if not len(words):
            return np.empty((0, WIDTH), np.float32)
        pieces = [self._tokens(word) or [UNKNOWN_TOKEN] for word in words]
        windows = _windows(list(chain.from_iterable(pieces)))
        token_vectors = np.vstack([self._token_vectors(window, MIDDLE_LAYER)[1:-1] for window in windows])
        counts = np.array([len(tokens) for tokens in pieces])
        sums = np.add.reduceat(token_vectors, counts.cumsum() - counts)
        return (sums / counts[:, None]).astype(np.float32)

    def _tokens(self, text: str) -> list[int]:
        whole_characters = text.encode(errors="replace").decode()
        return self._tokenizer.encode(whole_characters, add_special_tokens=False).ids

    def _token_vectors(self, window: Array, layer: str) -> Array:
        """One window to a run: the model rounds to a scale that it takes from all the input of a run."""
        tokens = np.concatenate([[START_TOKEN], window, [END_TOKEN]])[None]
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return self._session.run([layer], inputs)[0][0]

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


def _extra_output(name: str) -> bytes:
    """An ONNX model that only declares an output. Protocol buffers merge when they are joined."""
    message = name.encode()
    for field in (1, 12, 7):  # ValueInfoProto.name, GraphProto.output, ModelProto.graph
        message = bytes([field << 3 | 2, len(message)]) + message
    return message


def _windows(tokens: list[int]) -> list[Array]:
    """The fewest parts of equal length that the model can take."""
    n_windows = max(-(-len(tokens) // WINDOW_TOKENS), 1)
    return np.array_split(np.array(tokens, np.int64), n_windows)


def _in_threads(encode: Callable[[Any], Array], texts: Sequence[Any]) -> list[Array]:
    if len(texts) <= 1:
        return [encode(text) for text in texts]
    with ThreadPoolExecutor(_n_threads()) as pool:
        results = pool.map(encode, texts)
        return list(tqdm(results, "Embedding", len(texts), leave=False, unit="text", delay=1, disable=None))


def _n_threads() -> int:
    """Every core, unless the usual variable limits the threads, as it does in parallel workers."""
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(limit), 1) if limit.isdigit() else cpu_count()
