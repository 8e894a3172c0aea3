"""These use tiny models with random weights, built on the spot."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from metaal import MetaalError, storage
from metaal.tables import Encoder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "my", "card", "is", "late", "lost"]
TEXTS = ["my card is late late late", "lost card", "is my card lost", "my card " * 400]
TINY = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}


@pytest.fixture(scope="module")
def text_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text-model")
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(WORDS), **TINY)).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    return folder


def standardized(vectors):
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return 0.5 * (directions - directions.mean(0)) / np.sqrt(directions.var(0).mean())


def test_a_text_is_the_mean_of_its_tokens_whatever_shares_its_batch(text_model):
    model = transformers.AutoModel.from_pretrained(text_model)
    tokenizer = transformers.AutoTokenizer.from_pretrained(text_model)
    inputs = [tokenizer(text, truncation=True, max_length=256, return_tensors="pt") for text in TEXTS]
    one_by_one = np.array([model(**each).last_hidden_state[0].mean(0).detach().numpy() for each in inputs])
    X = Encoder(embed=text_model).fit_transform(pd.DataFrame({"text": TEXTS}))
    np.testing.assert_allclose(X, standardized(one_by_one), atol=1e-4)


def test_an_image_model_gives_the_same_features_each_time_it_is_loaded(tmp_path):
    config = transformers.ViTConfig(image_size=8, patch_size=4, **TINY)
    transformers.ViTForImageClassification(config).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text(
        '{"image_processor_type": "ViTImageProcessor", "size": 8}'
    )
    pictures = [Image.new("RGB", (9, 7), color) for color in ("red", "blue", "red", "white")]
    frame = pd.DataFrame({"image": pd.Series(pictures, dtype=object)})
    first, second = (Encoder(embed=tmp_path).fit_transform(frame) for _ in range(2))
    assert first.shape == (4, 8)
    np.testing.assert_allclose(first, second, atol=1e-5)
    assert np.allclose(first[0], first[2], atol=1e-4) and not np.allclose(first[0], first[1], atol=0.01)


def test_a_model_of_text_and_images_encodes_both(text_model, tmp_path):
    text = {
        "vocab_size": len(WORDS),
        "max_position_embeddings": 256,
        "bos_token_id": 2,
        "eos_token_id": 3,
        **TINY,
    }
    config = transformers.CLIPConfig(
        text_config=text, vision_config={"image_size": 8, "patch_size": 4, **TINY}
    )
    transformers.CLIPModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(text_model).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text(
        '{"image_processor_type": "ViTImageProcessor", "size": 8}'
    )
    pictures = pd.Series([Image.new("RGB", (8, 8), (60 * i, 0, 0)) for i in range(4)], dtype=object)
    X = Encoder(embed=tmp_path).fit_transform(pd.DataFrame({"text": TEXTS, "image": pictures}))
    assert X.shape == (4, 16) and X.std(0).min() > 0


def test_a_model_that_suits_no_column_is_refused(text_model):
    with pytest.raises(MetaalError, match="takes text input, but the table has no such column"):
        Encoder(embed=text_model).fit(pd.DataFrame({"x": [1, 2, 4]}))


def test_pickled_weights_are_not_loaded(text_model, tmp_path):
    (tmp_path / "config.json").write_text((text_model / "config.json").read_text())
    torch.save(
        transformers.AutoModel.from_pretrained(text_model).state_dict(), tmp_path / "pytorch_model.bin"
    )
    with pytest.raises(MetaalError, match="safetensors weights"):
        Encoder(embed=tmp_path).fit(pd.DataFrame({"text": TEXTS}))


def token_states(folder, texts):
    model = transformers.AutoModel.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    outputs = [model(**tokenizer(text, return_tensors="pt")) for text in texts]
    return [output.last_hidden_state[0].detach().numpy() for output in outputs]


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
    ],
)
def test_a_models_own_pooling_and_prompt_are_used(text_model, tmp_path, settings, pool):
    folder = shutil.copytree(text_model, tmp_path / "model")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps(settings))
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "lost "}}))
    expected = np.array([pool(states) for states in token_states(folder, ["lost " + t for t in TEXTS[:3]])])
    X = Encoder(embed=folder).fit_transform(TEXTS[:3])
    assert np.corrcoef(X.ravel(), standardized(expected).ravel())[0, 1] > 0.999


def test_e5_gets_the_prompt_of_its_model_card(text_model, tmp_path):
    folder = shutil.copytree(text_model, tmp_path / "e5-small-v2")
    prompted = Encoder(embed=text_model).fit_transform(["query: " + text for text in TEXTS])
    np.testing.assert_allclose(Encoder(embed=folder).fit_transform(TEXTS), prompted, atol=1e-5)


def test_a_language_model_takes_empty_texts(tmp_path):
    config = transformers.GPT2Config(vocab_size=4, n_embd=8, n_layer=1, n_head=2)
    transformers.GPT2Model(config).save_pretrained(tmp_path)
    (tmp_path / "vocab.json").write_text(json.dumps({"<|endoftext|>": 0, "a": 1, "b": 2, "\u0120": 3}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\n")
    texts = ["a b a", "b b a a", "a a", ""]
    encoder = Encoder(embed=tmp_path).fit(texts)
    np.testing.assert_allclose(encoder.transform([""])[0], encoder.transform(texts)[3], atol=1e-4)


@pytest.mark.parametrize("family", ["segformer", "masked autoencoder"])
def test_other_image_models_give_one_repeatable_vector(tmp_path, family):
    if family == "segformer":
        sizes = {"hidden_sizes": [8] * 4, "depths": [1] * 4, "num_attention_heads": [1] * 4}
        model = transformers.SegformerModel(transformers.SegformerConfig(**sizes))
    else:
        model = transformers.ViTMAEModel(transformers.ViTMAEConfig(image_size=32, patch_size=8, **TINY))
    model.save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text(
        '{"image_processor_type": "ViTImageProcessor", "size": 32}'
    )
    noise = np.random.default_rng(0).integers(0, 256, (4, 32, 32, 3), np.uint8)
    frame = pd.DataFrame({"image": pd.Series([Image.fromarray(pixels) for pixels in noise], dtype=object)})
    encoder = Encoder(embed=tmp_path).fit(frame)
    assert encoder.width == 8 and encoder.advice is None
    np.testing.assert_allclose(encoder.transform(frame), encoder.transform(frame), atol=1e-3)


def test_a_missing_library_is_named_with_its_remedy(tmp_path, monkeypatch):
    def needs_timm(*arguments, **options):
        raise ImportError(
            "\nThis model requires the timm library. You can install it with pip:\n`pip install timm`"
        )

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", needs_timm)
    with pytest.raises(MetaalError, match="pip install timm"):
        Encoder(embed=tmp_path).fit(TEXTS)


def test_a_stored_encoder_reloads_its_model_and_takes_no_other(text_model, tmp_path):
    folder = shutil.copytree(text_model, tmp_path / "model")
    encoder = Encoder(embed=folder).fit(TEXTS)
    stored = storage.dumps(encoder)
    assert np.array_equal(storage.loads(stored).transform(TEXTS), encoder.transform(TEXTS))
    transformers.BertModel(transformers.BertConfig(vocab_size=len(WORDS), **TINY)).save_pretrained(folder)
    with pytest.raises(MetaalError, match="no longer holds the model"):
        storage.loads(stored).transform(TEXTS)
