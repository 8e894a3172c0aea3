"""Makes saved models that later versions must open. Run it once for each format, and keep the old files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from metaal import Loop
from metaal.predictor import FORMAT_VERSION

folder = Path(__file__).with_name("fixtures") / f"model-version-{FORMAT_VERSION}"
folder.mkdir(parents=True, exist_ok=True)
rng = np.random.default_rng(0)
parcels = pd.DataFrame(
    {
        "weight": rng.uniform(0, 30, 24).round(1),
        "town": rng.choice(["Bern", "Zürich"], 24),
        "sent": [f"2024-03-{day:02}" for day in rng.integers(1, 29, 24)],
    }
)
is_large, is_near = (parcels["weight"] > 15).tolist(), (parcels["town"] == "Bern").tolist()
notes = pd.DataFrame(
    {"text": [f"Send parcel {row} to {town} by noon" for row, town in enumerate(parcels.town)]}
)
spans = [
    [{"start": text.index(town), "end": text.index(town) + len(town), "label": "town"}]
    for text, town in zip(notes.text, parcels.town, strict=True)
]
tags = [["large"] * large + ["near"] * near for large, near in zip(is_large, is_near, strict=True)]
jobs = {
    "classes": (parcels, np.where(is_large, "large", "small"), {}),
    "numbers": (parcels, 2 * parcels["weight"], {"task": "regression"}),
    "tags": (parcels, tags, {"task": "multilabel"}),
    "entities": (notes, spans, {"task": "entities"}),
    "finding": (notes, parcels["town"], {"find": "Bern"}),
}
expected = {}
for name, (rows, labels, options) in jobs.items():
    loop = Loop(rows, embed="none", **options)
    loop.tell(range(18), labels[:18])
    loop.save_model(folder / f"{name}.model")
    expected[name] = {"rows": rows[18:].to_dict("records"), "predicted": loop.predict(rows[18:]).tolist()}
(folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", "utf-8")
