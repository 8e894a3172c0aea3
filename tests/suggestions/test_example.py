import re
import runpy
import sys
from pathlib import Path

import pytest


def test_checks_improve_on_a_zero_shot_model(monkeypatch, capsys):
    pytest.importorskip("transformers")
    monkeypatch.setattr(sys, "argv", ["example", "--rows", "60", "--rounds", "2"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "check_zero_shot.py"), run_name="__main__")
    unchecked, *_, checked = map(float, re.findall(r"accuracy (\S+)", capsys.readouterr().out))
    assert 0.4 < unchecked < checked
