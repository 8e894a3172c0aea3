import pandas as pd
import pytest

from metaal import MetaalError

TEXTS = [
    "The parcel never arrived at my house",
    "Échange impossible pour cet article cassé",
    "Please give me my money back for this order",
    'The "parcel" was late AND the box was wet',
    "我的包裹还没有到 请帮我查一下",
    "My package has not been delivered to my home",
    "How do I change the password of my account",
]


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    from metaal import Project

    data = pd.DataFrame({"text": [*TEXTS, *(f"Opening hours of the shop in town {n}" for n in range(20))]})
    return Project.create(data, tmp_path_factory.mktemp("search") / "tickets.metaal", strategy="random")


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("PARC", [0, 3]),
        ("house parcel", [0]),
        ("echange", [1]),
        ("包裹", [4]),
        ('"parcel AND (late', [3]),
        ("parcel NOT", []),
        ("* \0 \ud83d", []),
        ("", []),
    ],
)
def test_words_are_found_by_their_start_in_any_case_and_are_never_syntax(tickets, query, rows):
    assert sorted(tickets.search(query).index) == rows


def test_rows_are_found_by_their_meaning(tickets):
    assert tickets.search("refund", 1, by="meaning").index.tolist() == [2]
    assert tickets.similar(0, 1).index.tolist() == [5]
    assert len(tickets.similar(0, 100)) == 26


def test_rows_without_text_have_no_meaning_but_have_neighbors(project, mail):
    with pytest.raises(MetaalError, match="Search by words"):
        project.search("spam", by="meaning")
    features = project.encoded_rows().features
    nearest = ((features - features[7]) ** 2).sum(1).argsort()[1:6]
    assert project.similar("007", 5).index.tolist() == nearest.tolist()
