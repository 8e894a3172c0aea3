import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from metaal import MetaalError
from metaal.tables import (
    Encoder,
    cell_text,
    describe,
    find_id,
    find_label,
    read_table,
    sample_rows,
    write_table,
)

N = 40


@pytest.fixture
def tickets():
    rng = np.random.default_rng(0)
    words = ["please", "cancel", "my", "card", "café", "order", "is", "late", "where", "parcel"]
    return pd.DataFrame(
        {
            "ticket": [f"T-{i:03}" for i in rng.permutation(N)],
            "opened": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 10**6, N), "min"),
            "amount": np.where(rng.random(N) < 0.1, np.nan, rng.normal(0, 3000, N).round(2)),
            "visits": rng.integers(0, 3000, N),
            "city": rng.choice(["Zürich", "São Paulo", "Oslo", "NA"], N),
            "paid": rng.random(N) < 0.5,
            "text": [" ".join(rng.choice(words, 6)) for _ in range(N)],
            "country": "CH",
            "notes": None,
        }
    )


def kinds(frame, **options):
    return {column.name: column.kind for column in Encoder(**options).fit(frame).columns}


def encoded(**columns):
    return Encoder().fit_transform(pd.DataFrame(columns))


def test_each_column_is_understood(tickets):
    expected = ["id", "date", "number", "ignored", "category", "category", "text", "constant", "empty"]
    assert list(kinds(tickets, ignore=["visits"]).values()) == expected
    assert "city     category  4 values" in describe(Encoder().fit(tickets).columns).splitlines()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_every_format_gives_the_same_features(tmp_path, tickets, suffix):
    write_table(tickets, tmp_path / f"t.{suffix}")
    X = Encoder().fit_transform(read_table(tmp_path / f"t.{suffix}"))
    assert X.dtype == np.float32
    np.testing.assert_allclose(X, Encoder().fit_transform(tickets), atol=1e-5)


def grouped(value, thousands=",", mark="."):
    return f"{value:,}".translate({ord(","): thousands, ord("."): mark})


@pytest.mark.parametrize(
    "spell",
    [
        grouped,
        lambda value: grouped(value, ".", ","),
        lambda value: grouped(value, "\xa0", ",") + " €",
        lambda value: grouped(value, "\u2019"),
        lambda value: f"(${grouped(-value)})" if value < 0 else f"${grouped(value)}",
        lambda value: f"{-value}-" if value < 0 else f" {value} ",
        lambda value: f"{value:E}".replace("-", "\u2212"),
        lambda value: f"{100 * value:.0f}%",
    ],
)
@pytest.mark.parametrize("dtype", [str, object])
def test_numbers_may_be_spelled_in_many_ways(tickets, spell, dtype):
    typed = tickets[["amount", "visits"]]
    written = typed.astype(object).map(lambda value: "n/a" if value != value else spell(value)).astype(dtype)
    expected = Encoder().fit_transform(typed)
    np.testing.assert_allclose(Encoder().fit_transform(written), expected, atol=1e-5)
    np.testing.assert_allclose(Encoder().fit(typed).transform(written), expected, atol=1e-5)


@pytest.mark.parametrize(
    "style",
    ["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M", "%b %d, %Y %H:%M", "%Y-%m-%dT%H:%M:00+02:00"],
)
def test_dates_may_be_spelled_in_many_ways(tickets, style):
    np.testing.assert_allclose(encoded(day=tickets.opened.dt.strftime(style)), encoded(day=tickets.opened))


def test_a_date_shows_its_weekday():
    days = pd.date_range("2024-01-01", periods=300)
    X, weekend = encoded(day=days), days.day_of_week >= 5
    assert LogisticRegression().fit(X[:200], weekend[:200]).score(X[200:], weekend[200:]) == 1


def test_dates_that_read_both_ways_are_refused_unless_ignored():
    frame = pd.DataFrame(
        {"id": ["a", "b", "c"], "day": ["01/01/2024", "01/02/2024", "02/02/2024"], "x": [1, 5, 2]}
    )
    with pytest.raises(MetaalError, match="'01/02/2024' in row 1, column 'day'"):
        Encoder().fit(frame)
    assert find_id(frame) == "id"
    assert Encoder(ignore=["day"]).fit(frame).width == 1


def test_numbers_are_standardized_with_gaps_at_the_mean():
    X = np.random.default_rng(0).normal([5, 1e9], [1, 20], (50, 2))
    np.testing.assert_allclose(
        Encoder().fit_transform(pd.DataFrame(X)), StandardScaler().fit_transform(X), atol=1e-5
    )
    assert encoded(x=[1, 2, None, 3])[2] == 0


def test_one_wild_value_does_not_flatten_the_rest():
    X = encoded(x=[*np.random.default_rng(0).normal(size=499), 999_999])
    assert X[:-1].std() == pytest.approx(1, abs=0.1)
    assert X[-1] == 5


def test_a_word_among_numbers_is_a_gap_and_is_reported():
    (column,) = Encoder().fit(pd.DataFrame({"x": [*map(str, range(N)), "about 7"]})).columns
    assert (column.kind, column.note) == ("number", "2% gaps, 'about 7' in row 40 counts as a gap")
    assert kinds(pd.DataFrame({"doors": ["2", "3", "4"] * 10 + ["5+"]})) == {"doors": "category"}


@pytest.mark.parametrize(
    "cells", [[1, 2, np.inf], ["1", "2", "-inf"], ["1,5", "2", "Infinity"], [1, 2, 1e300]]
)
def test_an_infinite_value_is_refused_by_row_and_column(cells):
    with pytest.raises(MetaalError, match="infinite value in row 2, column 'x'"):
        encoded(x=cells)


def test_categories_are_indicators_and_an_unknown_one_is_none_of_them():
    fitted = Encoder().fit(pd.DataFrame({"c": ["Oslo", "NA", "", "Aa", "aa"] * 2, "flag": [True, False] * 5}))
    X = fitted.transform(
        pd.DataFrame({"flag": ["TRUE", "false", "", ""], "c": ["OSLO ", None, "aa", "Rome"]})
    )
    assert X.tolist() == [[1, 0, 0, 0, 0, 0], [0, 0, 1, 0, 0, 1], [0, 0, 0, 0, 1, 0.5], [0, 0, 0, 0, 0, 0.5]]


def test_an_embedding_keeps_its_geometry_in_columns_or_in_one_cell():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(N, 64)) * rng.uniform(0.02, 0.05, 64)
    X = Encoder().fit_transform(pd.DataFrame(vectors))
    ratios = pdist(X) / pdist(vectors)
    assert ratios.std() < 1e-5 * ratios.mean()
    assert np.sqrt(X.var(0).mean()) == pytest.approx(0.5, abs=0.01)
    np.testing.assert_allclose(encoded(v=list(vectors)), X, atol=1e-5)
    np.testing.assert_allclose(encoded(v=[cell_text(vector) for vector in vectors]), X, atol=1e-5)
    with_income = Encoder().fit_transform(pd.DataFrame(vectors).assign(income=rng.normal(5e4, 1e4, N)))
    np.testing.assert_allclose(with_income[:, :-1], X, atol=1e-5)


@pytest.mark.parametrize(
    "topics",
    [
        (["refund", "invoice", "payment"], ["password", "login", "account"], " "),
        (["退款", "发票", "付款"], ["密码", "登录", "账号"], ""),
    ],
)
def test_a_few_labels_teach_the_topics_of_texts(topics):
    *words, space = topics
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    texts = [
        space.join(rng.permutation([*rng.choice(words[label], 3), *rng.choice([*"pqrstu"], 3)]))
        for label in y
    ]
    X = encoded(text=texts)
    assert LogisticRegression().fit(X[:10], y[:10]).score(X[10:], y[10:]) > 0.9


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("id", range(N), "id"),
        ("customerId", [f"{i * i:03}" for i in range(N)], "id"),
        ("tweet_id", [str(2**60 + i) for i in range(N)], "id"),
        ("Order No.", [i * i for i in range(N)], "id"),
        ("n", np.random.default_rng(0).permutation(N) + 1, "id"),
        ("email", [f"user{i}@example.org" for i in range(N)], "id"),
        ("store_id", [1, 2, 3, 4] * 10, "category"),
        ("paid", [i * i for i in range(N)], "number"),
        ("smiles", [f"C1=CC{'C' * i}(O)C1" for i in range(N)], "text"),
    ],
)
def test_ids_stay_out_of_the_features(name, cells, kind):
    frame = pd.DataFrame({"x": np.linspace(0, 1, N), name: cells})
    assert kinds(frame)[name] == kind
    assert find_id(frame) == (name if kind == "id" else None)


def test_the_label_column_is_found_in_any_case(tickets):
    assert find_label(tickets) is None
    assert find_label(tickets.assign(Label=1)) == "Label"


def test_tables_with_little_in_them():
    assert encoded(a=[1, 1], b=["x", "x"]).tolist() == [[0], [0]]
    assert encoded(x=range(N)).std() == pytest.approx(1)
    with pytest.raises(MetaalError, match="No column is left"):
        encoded(id=range(N), notes=[None] * N)
    with pytest.raises(MetaalError, match="no rows"):
        encoded(x=[])


def test_wrong_column_names_are_explained(tickets):
    with pytest.raises(MetaalError, match="Did you mean 'city'"):
        Encoder(ignore=["citty"]).fit(tickets)
    with pytest.raises(MetaalError, match="lack the column 'city'"):
        Encoder().fit(tickets).transform(tickets.drop(columns=["city", "ticket"]))


def test_a_large_table_encodes_the_same_whole_or_in_chunks(tickets, monkeypatch):
    monkeypatch.setattr("metaal.tables.frames.SAMPLE_ROWS", 25)
    monkeypatch.setattr("metaal.tables.encoder.ROWS_AT_ONCE", 25)
    chunks = [tickets[start : start + 7] for start in range(0, N, 7)]
    sample = sample_rows(chunks)
    assert len(sample) == 25 and sample.index.is_monotonic_increasing and sample.index[-1] > 30
    fitted = Encoder().fit(sample)
    in_chunks = np.vstack([fitted.transform(chunk) for chunk in chunks])
    np.testing.assert_allclose(in_chunks, Encoder().fit_transform(tickets), atol=1e-5)


CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(-1e100, 1e100),
    st.dates(),
    st.text(max_size=12),
    st.text("0123456789.,-/e %", max_size=10),
    st.lists(st.integers(0, 9), max_size=3),
    st.sampled_from(["half an emoji \ud83d here", "31/02/2024", "[1, 2]", pd.NaT, pd.NA]),
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(CELLS, min_size=1, max_size=4), st.lists(CELLS, max_size=3))
def test_any_cells_give_finite_features_or_a_clear_error(first, later):
    tables = [pd.DataFrame({"a": pd.Series(cells, dtype=object), "b": 1}) for cells in (first, first + later)]
    try:
        X = Encoder().fit(tables[0]).transform(tables[1])
    except MetaalError as error:
        assert "column 'a'" in str(error)
    else:
        assert len(X) == len(tables[1]) and (abs(X) <= 10).all()


def serial_numbers(dates):
    return (dates - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)


@pytest.mark.parametrize("name", ["date", "Due Date", "orderDate", "created_at"])
@pytest.mark.parametrize("spell", [float, str, lambda serial: str(serial).replace(".", ",")])
def test_serial_numbers_under_a_dates_name_are_dates(tickets, name, spell):
    dates = tickets["opened"].rename(name)
    serials = serial_numbers(dates).map(spell).to_frame()
    assert np.allclose(Encoder().fit_transform(serials), Encoder().fit_transform(dates.to_frame()), atol=1e-4)


def test_a_date_column_takes_serial_numbers_from_beyond_the_years_that_it_was_known_by():
    encoder = Encoder().fit(pd.DataFrame({"birth_date": np.arange(30_000, 38_000, 80)}))
    dates = pd.DataFrame({"birth_date": pd.to_datetime(["1949-04-12", "2042-05-14"])})
    assert np.allclose(encoder.transform(serial_numbers(dates)), encoder.transform(dates), atol=1e-4)


def test_other_numbers_that_may_be_dates_are_pointed_out():
    frame = pd.DataFrame({"candidate": [45887, 45900, 45000], "visits": [45887, 12, 0]})
    doubtful, plain = Encoder().fit(frame).columns
    assert (doubtful.kind, plain.kind, plain.note) == ("number", "number", "")
    assert "45000 may be 2023-03-15" in doubtful.note


def test_new_rows_with_dates_saved_the_other_way_are_not_read_as_gaps(tickets):
    dates = tickets[["opened"]]
    serials = serial_numbers(dates)
    assert np.allclose(Encoder().fit(dates).transform(serials), Encoder().fit_transform(dates), atol=1e-4)
    with pytest.raises(MetaalError, match="column 'opened', where the original rows have plain numbers"):
        Encoder().fit(serials).transform(dates)


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "X", "S.N"])
def test_the_index_of_a_filtered_table_is_no_feature(name):
    rng = np.random.default_rng(0)
    index = np.sort(rng.choice(400, 250, replace=False))
    for order in (index, rng.permutation(index), index.astype(str)):
        assert Encoder().fit(pd.DataFrame({name: order, "age": rng.integers(0, 99, 250)})).width == 1


def test_an_unnamed_index_may_repeat_or_hold_names_but_a_table_without_a_header_has_none():
    x = np.linspace(0, 1, 60)
    assert kinds(pd.DataFrame({"": [*range(30)] * 2, "x": x}))["column 1"] == "id"
    assert kinds(pd.DataFrame({"": [f"Model {'I' * i}" for i in range(60)], "x": x}))["column 1"] == "id"
    assert kinds(pd.DataFrame({"column 1": [*range(30)] * 2, "column 2": x}))["column 1"] == "number"


@pytest.mark.parametrize(
    ("names", "own"),
    [
        (["Ticket number", "Product ID"], "Ticket number"),
        (["customer_id", "order_no"], "order_no"),
        (["Issue key", "Parent id"], "Issue key"),
        (["batch_id", "uuid"], "uuid"),
        (["uuid", "ID"], "ID"),
        (["Unnamed: 0", "patient_id"], "patient_id"),
    ],
)
def test_the_id_is_the_records_own(names, own):
    frame = pd.DataFrame({name: 100 + 7 * np.arange(N) for name in names}).assign(x=np.linspace(0, 1, N))
    assert find_id(frame) == own


def test_binary_ids_are_no_images():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"token": [rng.bytes(16) for _ in range(N)], "x": np.linspace(0, 1, N)})
    assert kinds(frame) == {"token": "id", "x": "number"}
