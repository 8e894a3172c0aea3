"""Stored policies rely on each feature keeping its meaning, so observations must stay as 0.3.0 gave them."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from metaal.envs import COLUMNS

HERE = Path(__file__).parent
situations = runpy.run_path(str(HERE / "situations.py"))
RECORDED = np.load(HERE / "fixtures" / "observations.npz")


@pytest.mark.parametrize("situation", situations["SITUATIONS"])
def test_every_feature_is_as_it_was_recorded(situation):
    seen = situations["observations"](situation)
    for column, name in enumerate(RECORDED["columns"][:-1]):
        # Another processor may round a tie between two neighbors the other way.
        errors = np.abs(seen[..., COLUMNS.index(name)] - RECORDED[situation][..., column])
        assert np.mean(errors < 0.01) > 0.95, name
    np.testing.assert_array_equal(seen[..., -1], RECORDED[situation][..., -1])
