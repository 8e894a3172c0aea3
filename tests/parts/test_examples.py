import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def scores(monkeypatch, capsys):
    def run(name, arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments.split()])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        lines = [line.split(": macro F1 ") for line in capsys.readouterr().out.splitlines()]
        return {line[0]: float(line[1]) for line in lines if len(line) == 2}

    return run


def test_the_detector_learns_more_than_from_random_scenes(scores):
    found = scores("own_detector.py", "--rounds 3 --seeds 2")
    assert found["learned"] > found["random"] + 0.1


def test_the_hugging_face_tagger_learns_more_than_from_random_sentences(scores):
    pytest.importorskip("transformers")
    found = scores("own_tagger.py", "--rows 150 --rounds 2 --steps 6")
    assert found["learned"] > found["random"]
