"""The network all-MiniLM-L6-v2, in 8 bits, on onnxruntime: from token ids to token vectors."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from metaal.arrays import Array

START_TOKEN, END_TOKEN = 101, 102
TOKENS_PER_BATCH = 256
"""Larger batches no longer fit in the processor's cache."""
LAST_LAYER = "last_hidden_state"
MIDDLE_LAYER = "/encoder/layer.2/output/LayerNorm/Add_1_output_0"
"""Here a token's vector still describes its own word. By the last layer, it describes the sentence."""

RANGES = [
    [(-2.6, 6.4), (-3.3, 2.3), (-6.6, 28.5), (-0.2, 25.2)],
    [(-4.4, 8.2), (-2.4, 2.7), (-8.2, 30.4), (-0.2, 20.5)],
    [(-5.3, 8.0), (-2.3, 2.4), (-14.2, 27.7), (-0.2, 17.7)],
    [(-5.0, 9.7), (-2.1, 2.1), (-15.6, 28.8), (-0.2, 13.9)],
    [(-5.5, 10.6), (-2.5, 2.6), (-14.0, 21.6), (-0.2, 6.6)],
    [(-5.2, 9.9), (-2.9, 3.0), (-11.9, 13.2), (-0.2, 6.4)],
]
"""For each layer, the range of its four quantized values. Each bound held for 98% of 530 varied texts.

As published, the model takes each range from the batch, so that a text's vector depends on its neighbors.
"""


class MiniLM:
    def __init__(self, model_file: str) -> None:
        import onnxruntime

        from metaal.tables.onnx_graph import OnnxModel

        model = OnnxModel(Path(model_file).read_bytes())
        model.add_output(MIDDLE_LAYER)
        self._scales = model.quantize_statically(list(chain.from_iterable(RANGES)))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Threads gain more by each taking batches of its own.
        self._session = onnxruntime.InferenceSession(model.serialized(), options, ["CPUExecutionProvider"])

    def token_vectors(self, windows: Sequence[Array], layer: str) -> Iterator[tuple[int, Array]]:
        """Each window's position and its vectors, the start and end tokens' included, in any order."""
        batches = _batches(windows)
        with (
            ThreadPoolExecutor(_n_threads() if len(batches) > 1 else 1) as pool,
            tqdm(None, "Embedding", len(windows), leave=False, unit="text", delay=1, disable=None) as bar,
        ):
            results = pool.map(lambda batch: self._run([windows[i] for i in batch], layer), batches)
            for batch, vectors in zip(batches, results, strict=True):
                yield from zip(batch, vectors, strict=True)
                bar.update(len(batch))

    def _run(self, windows: list[Array], layer: str) -> Array:
        tokens = np.full((len(windows), len(windows[0]) + 2), START_TOKEN, np.int64)
        tokens[:, 1:-1], tokens[:, -1] = windows, END_TOKEN
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return self._session.run([layer], inputs | self._scales)[0]


def _batches(windows: Sequence[Array]) -> list[list[int]]:
    """The windows of a batch have one length, so that none needs padding."""
    by_length = defaultdict(list)
    for position, window in enumerate(windows):
        by_length[len(window)].append(position)
    batches = []
    for length, positions in by_length.items():
        size = max(TOKENS_PER_BATCH // (length + 2), 1)
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    return batches


def _n_threads() -> int:
    """Every core, unless the usual variable limits the threads, as it does in parallel workers."""
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(limit), 1) if limit.isdigit() else cpu_count()
