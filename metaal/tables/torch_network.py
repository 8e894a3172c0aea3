"""Running a Hugging Face model on torch."""

from typing import Any

import torch
import transformers

from metaal.arrays import Array
from metaal.errors import MetaalError

MAX_TOKENS = 256
INPUT_KINDS = {"input_ids": "text", "pixel_values": "image"}


class Network:
    """A model and what prepares its input. It runs no code from the model's files, and loads no pickle."""

    def __init__(self, source: str, revision: str | None) -> None:
        self.source, self.revision = source, revision
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        model = self._load(transformers.AutoModel, use_safetensors=True, dtype=torch.float32)
        self.revision = revision or getattr(model.config, "_commit_hash", None)
        model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(self.device).eval()
        self.paired = hasattr(model, "text_model") and hasattr(model, "vision_model")  # like CLIP
        self.towers = (
            {"text": model.text_model, "image": model.vision_model}
            if self.paired
            else {INPUT_KINDS.get(model.main_input_name, model.main_input_name): model}
        )
        self.preparers: dict[str, Any] = {}

    def _preparer(self, kind: str) -> Any:
        if kind == "image":
            # The name at the top of the package insists on torchvision, which Pillow can stand in for.
            from transformers.models.auto.image_processing_auto import AutoImageProcessor

            return self._load(AutoImageProcessor)
        tokenizer = self._load(transformers.AutoTokenizer)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        return tokenizer

    def _inputs(self, kind: str, batch: list[Any]) -> Any:
        if kind not in self.preparers:
            self.preparers[kind] = self._preparer(kind)
        prepare = self.preparers[kind]
        if kind == "image":
            return prepare(batch, return_tensors="pt")
        return prepare(
            batch,
            padding="max_length" if self.paired else True,
            truncation=True,
            return_token_type_ids=False,  # They tell a pair of texts apart, and not every model takes them.
            max_length=min(MAX_TOKENS, prepare.model_max_length),
            return_tensors="pt",
        )

    def __call__(self, kind: str, batch: list[Any]) -> Array:
        inputs = self._inputs(kind, batch)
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
            return loader.from_pretrained(
                self.source, revision=self.revision, trust_remote_code=False, **options
            )
        except Exception as error:  # the hub, the tokenizers and safetensors each have errors of their own
            raise MetaalError(
                f"The model {self.source!r} can't be loaded: {str(error).strip().partition(chr(10))[0]}\n"
                "Give the name of a Hugging Face model with safetensors weights, or a folder that holds one."
            ) from error
