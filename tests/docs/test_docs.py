import re
from pathlib import Path

import pytest

from metaal.features.regression import REGRESSION_FEATURES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("policies/*.md"))]
OPTIONAL = {"torch", "stable_baselines3", "skactiveml", "modAL", "small_text"}


def code_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page)], ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    for module in OPTIONAL & set(re.findall(r"^(?:from|import) (\w+)", code_of(page), re.MULTILINE)):
        pytest.importorskip(module)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "docs"}
    exec(compile(code_of(page), str(page), "exec"), names)
    assert len(names) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_feature_is_documented_as_it_is_defined():
    text = (ROOT / "docs/features.md").read_text("utf-8")
    features = map(REGRESSION_FEATURES.feature, REGRESSION_FEATURES.names)
    assert [one.name for one in features if f"`{one.name}` | {one.meaning}" not in text] == []
