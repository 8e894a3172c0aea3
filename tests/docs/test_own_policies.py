"""The examples that train a policy, in smaller forms. Each must beat the shipped policy by 8 points."""

import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "command",
    [
        "own_feature.py --episodes 16 --datasets 4 --workers 1",
        "own_signal.py --episodes 24 --datasets 1 --workers 1",
        "own_agent.py --steps 4000 --datasets 4",
    ],
)
def test_a_policy_of_your_own_learns_to_avoid_an_unreliable_source(command, monkeypatch, capsys):
    script, *options = command.split()
    if script == "own_agent.py":
        pytest.importorskip("stable_baselines3")
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", [script, *options])
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) > 8
