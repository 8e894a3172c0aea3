"""Running a Hugging Face model on torch."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers.utils import cached_file

from metaal.arrays import Array
from metaal.errors import MetaalError

MAX_TOKENS = 256
"""Unless the model's own settings give a length."""
INPUT_KINDS = {"input_ids": "text", "pixel_values": "image"}
E5_NAME = re.compile(r"(?i)(.*[/\\-])?e5-(small|base|large)(-v\d|-unsupervised)?")
"""These models need a prompt that only their model cards state."""


class Network:
    """A model and what prepares its input. It runs no code from the model's files, and loads no pickle."""

    def __init__(self, source: str, revision: str | None) -> None:
        self.source, self.revision = source, revision
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        model = self._load(transformers.AutoModel, use_safetensors=True, dtype=torch.float32)
        if not Path(source).is_dir():
            self.revision = Path(str(cached_file(source, "config.json", revision=revision))).parent.name
        if hasattr(model.config, "mask_ratio"):  # A masked autoencoder would hide patches at random.
            model.config.mask_ratio = 0.0
        model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(self.device).eval()
        self.paired = hasattr(model, "text_model") and hasattr(model, "vision_model")  # like CLIP
        self.towers = (
            {"text": model.text_model, "image": model.vision_model}
            if self.paired
            else {INPUT_KINDS.get(model.main_input_name, model.main_input_name): model}
        )

    def __call__(self, content: str, batch: list[Any]) -> Array:
        """A vector for each text, or for each image."""
        inputs = self._tokens(batch) if content == "text" else self._processor(batch, return_tensors="pt")
        tower = self.towers[content]
        with torch.inference_mode():
            output = tower(**inputs.to(self.device))
        if content == "text" and not self.paired:
            vectors = _pool_tokens(output.last_hidden_state, inputs["attention_mask"], self._pooling)
        else:
            vectors = _pool_output(tower, output)
        return vectors.cpu().numpy()

    def word_vectors(self, words: Sequence[str]) -> Array:
        """The mean of each word's tokens in the middle layer. A long text is read in windows."""
        tokens = self._tokenizer(
            " ".join(words) or " ",
            padding=True,
            truncation=True,
            max_length=self._max_tokens,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        inputs = {name: tokens[name].to(self.device) for name in ("input_ids", "attention_mask")}
        with torch.inference_mode():
            layers = self.towers["text"](**inputs, output_hidden_states=True).hidden_states
        ends = tokens["offset_mapping"][..., 1].numpy()  # 0 for special tokens and padding
        states = layers[len(layers) // 2].cpu().numpy()
        word_ends = np.cumsum([len(word) + 1 for word in words])
        owners = np.searchsorted(word_ends, ends[ends > 0], side="right")
        sums = np.zeros((len(words) + 1, states.shape[-1]), np.float32)
        np.add.at(sums, owners, states[ends > 0])
        return (sums / np.maximum(np.bincount(owners, minlength=len(sums)), 1)[:, None])[:-1]

    def _tokens(self, texts: list[str]) -> Any:
        return self._tokenizer(
            [self._prompt + text or " " for text in texts],  # Some tokenizers give no token for no text.
            padding="max_length" if self.paired else True,
            truncation=True,
            return_token_type_ids=False,  # They tell a pair of texts apart, and not every model takes them.
            max_length=self._max_tokens,
            return_tensors="pt",
        )

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self._load(transformers.AutoTokenizer, padding_side="right")
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    @cached_property
    def _processor(self) -> Any:
        # The name at the top of the package insists on torchvision, which Pillow can stand in for.
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        return self._load(AutoImageProcessor)

    @cached_property
    def _max_tokens(self) -> int:
        stated = self._settings("sentence_bert_config.json").get("max_seq_length")
        return min(stated or MAX_TOKENS, self._tokenizer.model_max_length)

    @cached_property
    def _prompt(self) -> str:
        settings = self._settings("config_sentence_transformers.json")
        prompts = {name.lower(): prompt for name, prompt in (settings.get("prompts") or {}).items()}
        names = [(settings.get("default_prompt_name") or "").lower(), "classification", "query"]
        fallback = "query: " if E5_NAME.fullmatch(self.source) else ""
        return next((prompts[name] for name in names if prompts.get(name)), fallback)

    @cached_property
    def _pooling(self) -> str:
        """Older files have a flag for each mode, and newer ones name it."""
        settings = self._settings("1_Pooling/config.json")
        flagged = [name for name, value in settings.items() if name.startswith("pooling_mode_") and value]
        return flagged[0].split("_")[2] if flagged else str(settings.get("pooling_mode", "mean"))

    def _settings(self, name: str) -> dict[str, Any]:
        """A file that sentence-transformers saves with a model. Other models have none."""
        path = cached_file(
            self.source, name, revision=self.revision, _raise_exceptions_for_missing_entries=False
        )
        return json.loads(Path(path).read_bytes()) if path else {}

    def _load(self, loader: Any, **options: Any) -> Any:
        try:
            return loader.from_pretrained(
                self.source, revision=self.revision, trust_remote_code=False, **options
            )
        except Exception as error:  # the hub, the tokenizers and safetensors each have errors of their own
            raise MetaalError(
                f"The model {self.source!r} can't be loaded: {' '.join(str(error).split())[:600]}\n"
                "Give the name of a Hugging Face model with safetensors weights, or a folder that holds one."
            ) from error


def _pool_tokens(states: torch.Tensor, mask: torch.Tensor, mode: str) -> torch.Tensor:
    if mode == "cls":
        return states[:, 0]
    if mode == "lasttoken":
        return states[torch.arange(len(states)), mask.sum(1) - 1]
    if mode == "max":
        return states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1)
    weights = (mask * mask.cumsum(1) if mode == "weightedmean" else mask)[..., None]
    return (states * weights).sum(1) / weights.sum(1).clamp(min=1)


def _pool_output(tower: Any, output: Any) -> torch.Tensor:
    # A classifier's checkpoint has no weights for a dense pooling layer, which would then be random.
    is_dense = hasattr(getattr(tower, "pooler", None), "dense")
    if getattr(output, "pooler_output", None) is not None and not is_dense:
        return output.pooler_output.flatten(1)
    states = output.last_hidden_state
    if states.ndim == 4:  # a map of features, with channels first
        return states.mean((2, 3))
    has_class_token = any("cls_token" in name for name, _ in tower.named_parameters())
    return states[:, 0] if has_class_token else states.mean(1)
