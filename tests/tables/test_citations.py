import pandas as pd
import pytest

from metaal import MetaalError
from metaal.tables import Source, read_table

TITLE = "Tea and the speed of reading in adults: a randomized trial"
ABSTRACT = "Tea is common. We timed readers."
EXPORTS = {
    "a.ris": f"""Provider: a library

TY  - JOUR
T1  - {TITLE}
AU  - Müller, A.
AU  - Chen, B.
N2  - Tea is common.
We timed readers.
Y1  - 2019/10//
DO  - https://doi.org/10.1000/tea.1
N1  - References: one;
two
ER  -
""",
    "pubmed.txt": """PMID- 123
DP  - 2019 Oct
TI  - Tea and the speed of reading in adults:
      a randomized trial
LID - S0000-1 [pii]
LID - 10.1000/tea.1 [doi]
AB  - Tea is common.
      We timed readers.
FAU - Müller, A.
AU  - Muller A
AD  - A long address
      of two lines
FAU - Chen, B.
""",
    "savedrecs.txt": f"""\ufeffFN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Müller, A.
   Chen, B.
TI {TITLE}
AB {ABSTRACT}
PY 2019
DI 10.1000/tea.1
ER

EF
""",
    "tabs.txt": f"PT\tAU\tTI\tAB\tPY\tDI\tUT\nJ\tMüller, A.; Chen, B.\t{TITLE}\t{ABSTRACT}\t2019\t10.1000/tea.1\tW:1\n",  # noqa: E501
    "scopus.csv": "Authors,Title,Year,DOI,Abstract,EID\n"
    f'"Müller, A.; Chen, B.","{TITLE}",2019,10.1000/tea.1,{ABSTRACT},2-s2.0-1\n',
}


def save(folder, name, text):
    (folder / name).write_text(text, "utf-8", newline="\r\n")
    return folder / name


def ris(**tags):
    return "".join(f"{tag}  - {value}\n" for tag, value in {"TY": "JOUR", **tags, "ER": ""}.items())


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_record(tmp_path, name):
    source = Source(save(tmp_path, name, EXPORTS[name]))
    table = source.table()
    assert table[["title", "abstract", "authors", "year", "doi"]].to_numpy().tolist() == [
        [TITLE, ABSTRACT, "Müller, A.; Chen, B.", "2019", "10.1000/tea.1"]
    ]
    assert set(table) - set(source.ignored) == {"title", "abstract"}


def test_a_paper_in_five_exports_is_read_once_and_counted(tmp_path):
    source = Source([save(tmp_path, name, text) for name, text in EXPORTS.items()])
    assert source.table()["accession"].tolist() == ["123"]
    assert (source.identified, source.duplicates) == (dict.fromkeys(EXPORTS, 1), 4)


def test_a_folder_of_exports_stands_for_its_files(tmp_path):
    save(tmp_path, "1.ris", ris(TI="One"))
    save(tmp_path, "2.txt", EXPORTS["pubmed.txt"])
    assert read_table(tmp_path)["title"].tolist() == ["One", TITLE]


@pytest.mark.parametrize(
    ("one", "other", "n_papers"),
    [
        ({"TI": TITLE, "PY": 2019}, {"TI": TITLE.upper() + ".", "PY": 2020, "DO": "10.1/a"}, 1),
        ({"TI": TITLE, "AU": "Müller, Anna"}, {"TI": TITLE, "AU": "Muller A."}, 1),
        ({"TI": "Tee", "AU": "Chen", "DO": "10.1/A"}, {"TI": TITLE, "AU": "Chen", "DO": "doi:10.1/a"}, 1),
        ({"TI": TITLE, "DO": "10.1/a"}, {"TI": TITLE, "DO": "10.1/b"}, 2),
        ({"TI": TITLE, "PY": 2010}, {"TI": TITLE, "PY": 2019}, 2),
        ({"TI": TITLE, "AU": "Chen, B."}, {"TI": TITLE, "AU": "Okafor, C."}, 2),
        ({"TI": TITLE, "DO": "10.1/suppl"}, {"TI": "Coffee and sleep", "DO": "10.1/suppl"}, 2),
        ({"TI": "Editorial", "PY": 2019, "T2": "Gut"}, {"TI": "Editorial", "PY": 2019, "T2": "Brain"}, 2),
        ({"AB": "No title"}, {"AB": "None here either"}, 2),
    ],
)
def test_only_the_same_paper_is_a_duplicate(tmp_path, one, other, n_papers):
    assert len(read_table(save(tmp_path, "t.ris", ris(**one) + ris(**other)))) == n_papers


def test_a_duplicate_brings_the_abstract_that_the_first_lacks(tmp_path):
    table = read_table(save(tmp_path, "t.ris", ris(TI=TITLE) + ris(TI=TITLE, AB=ABSTRACT)))
    assert table["abstract"].tolist() == [ABSTRACT]


def test_a_record_without_its_end_is_not_dropped_in_silence(tmp_path):
    with pytest.raises(MetaalError, match="starts 2 records but ends 1"):
        read_table(save(tmp_path, "t.ris", ris(TI="One") + "TY  - JOUR\nTI  - Tw"))


def test_a_table_of_titles_and_abstracts_stays_as_it_is(tmp_path):
    frame = pd.DataFrame({"title": ["a", "a"], "abstract": ["b", "b"]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv").to_dict("list") == frame.to_dict("list")
