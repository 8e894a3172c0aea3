"""Encoding text or images with a Hugging Face model."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers
from tqdm.auto import tqdm

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables.encodings import Sphere, evenly
from metaal.tables.images import open_images
from metaal.tables.parsing import as_texts

BATCH_SIZE = 32
FITTED_ROWS = 64
MAX_TOKENS = 256
IMAGE_SIDE = 640
INPUT_KINDS = {"input_ids": "text", "pixel_values": "image"}


class Network:
    """A model and what prepares its input. It runs no code from the model's files, and loads no pickle."""

    def __init__(self, source: str | Path) -> None:
        self.source = str(Path(source).expanduser()) if Path(source).expanduser().exists() else str(source)
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        model = self._load(transformers.AutoModel, use_safetensors=True, dtype=torch.float32)
        model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(self.device).eval()
        self.paired = hasattr(model, "text_model") and hasattr(model, "vision_model")  # like CLIP
        self.towers = (
            {"text": model.text_model, "image": model.vision_model}
            if self.paired
            else {INPUT_KINDS.get(model.main_input_name, model.main_input_name): model}
        )

    def preparer(self, kind: str) -> Any:
        if kind == "image":
            # The name at the top of the package insists on torchvision, which Pillow can stand in for.
            from transformers.models.auto.image_processing_auto import AutoImageProcessor

            return self._load(AutoImageProcessor)
        tokenizer = self._load(transformers.AutoTokenizer)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def __call__(self, kind: str, inputs: Any) -> Array:
        with torch.inference_mode():
            output = self.towers[kind](**inputs.to(self.device))
        if kind == "text" and not self.paired:
            mask = inputs["attention_mask"][..., None]
            return ((output.last_hidden_state * mask).sum(1) / mask.sum(1).clamp(min=1)).cpu().numpy()
        # A classifier's checkpoint has no weights for the pooling layer, which would then be random.
        pooler = getattr(self.towers[kind], "pooler", None)
        pooled = None if hasattr(pooler, "dense") else getattr(output, "pooler_output", None)
        return (output.last_hidden_state[:, 0] if pooled is None else pooled).flatten(1).cpu().numpy()

    def _load(self, loader: Any, **options: Any) -> Any:
        try:
            return loader.from_pretrained(self.source, trust_remote_code=False, **options)
        except Exception as error:  # the hub, the tokenizers and safetensors each have errors of their own
            raise MetaalError(
                f"The model {self.source!r} can't be loaded: {str(error).strip().partition(chr(10))[0]}\n"
                "Give the name of a Hugging Face model with safetensors weights, or a folder that holds one."
            ) from error


class Embedded:
    """One column of text or images, as the network sees it."""

    def __init__(self, frame: pd.DataFrame, name: str, spread: float, kind: str, network: Network) -> None:
        self.name, self.kind, self.network = name, kind, network
        self.prepare = network.preparer(kind)
        vectors = self._vectors(evenly(frame, FITTED_ROWS)[name])
        self.sphere, self.width = Sphere(vectors, spread), vectors.shape[1]

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self.sphere(self._vectors(frame[self.name]))

    def _vectors(self, cells: pd.Series) -> Array:
        # Texts of like length go together, so that little time is spent on padding.
        lengths = [len(cell) if isinstance(cell, str) else 0 for cell in cells.array]
        order, batches = np.argsort(lengths, kind="stable"), []
        with tqdm(
            total=len(cells), desc=f"Embedding {self.name}", unit="row", leave=False, disable=None
        ) as bar:
            for start in range(0, len(cells), BATCH_SIZE):
                batches.append(self.network(self.kind, self._inputs(cells.iloc[order[start:][:BATCH_SIZE]])))
                bar.update(len(batches[-1]))
        return np.concatenate(batches)[np.argsort(order)]

    def _inputs(self, cells: pd.Series) -> Any:
        if self.kind == "image":
            images = [image.convert("RGB") for image in open_images(cells, IMAGE_SIDE)]
            return self.prepare(images, return_tensors="pt")
        return self.prepare(
            as_texts(cells).to_pylist(),
            padding="max_length" if self.network.paired else True,
            truncation=True,
            return_token_type_ids=False,  # They tell a pair of texts apart, and not every model takes them.
            max_length=min(MAX_TOKENS, self.prepare.model_max_length),
            return_tensors="pt",
        )
