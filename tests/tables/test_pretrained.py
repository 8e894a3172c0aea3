"""These use tiny models with random weights, built on the spot."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from metaal import MetaalError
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
