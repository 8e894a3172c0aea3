"""A column that arrives in another form is read as before, or refused by name."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from metaal import MetaalError, storage
from metaal.tables import Encoder

N = 200
YES_NO = {"yes": True, "no": False}


@pytest.fixture(scope="module")
def parcels():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "express": rng.random(N) < 0.5,
            "signed": rng.choice(["yes", "no"], N),
            "insured": rng.integers(0, 2, N),
            "Net weight": rng.normal(10, 2, N).round(1),
            "discount": rng.integers(5, 30, N),
            "sent": (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, N), "D")).astype(str),
            "country": rng.choice(["Germany", "France", "Norway"], N),
            "size": rng.choice(["S", "M", "L", ""], N),
            "depot_id": rng.choice(["007", "012", "130"], N),
        }
    )


@pytest.fixture(scope="module")
def encoder(parcels):
    return storage.loads(storage.dumps(Encoder().fit(parcels)))


def dated(style):
    return lambda cells: pd.to_datetime(cells).dt.strftime(style)


@pytest.mark.parametrize("n_rows", [1, N])
@pytest.mark.parametrize(
    ("name", "respell"),
    [
        ("express", lambda cells: cells.astype(int)),
        ("express", lambda cells: cells.astype(float).astype(str)),
        ("express", lambda cells: cells.map({True: "T", False: "F"})),
        ("signed", lambda cells: cells.str[0].str.upper()),
        ("signed", lambda cells: cells.str.upper()),
        ("signed", lambda cells: cells.map(YES_NO)),
        ("insured", lambda cells: cells.astype(bool)),
        ("insured", lambda cells: cells.map({1: "Yes", 0: "No"})),
        ("Net weight", lambda cells: cells.astype(str)),
        ("Net weight", lambda cells: cells.astype(str).str.replace(".", ",")),
        ("discount", lambda cells: cells.astype(str) + "%"),
        ("sent", pd.to_datetime),
        ("sent", dated("%Y%m%d")),
        ("sent", lambda cells: dated("%Y%m%d")(cells).astype(int)),
        ("sent", dated("%d.%m.%Y")),
        ("sent", dated("%d %B %Y")),
        ("size", lambda cells: cells.str.lower().replace("", "NA")),
        ("depot_id", lambda cells: cells.astype(int)),
    ],
)
def test_another_spelling_gives_the_same_features(parcels, encoder, name, respell, n_rows):
    rows = parcels.assign(**{name: respell(parcels[name])})[:n_rows]
    np.testing.assert_allclose(encoder.transform(rows), encoder.transform(parcels)[:n_rows], atol=1e-6)


@pytest.mark.parametrize("n_rows", [1, N])
@pytest.mark.parametrize(
    ("name", "respell"),
    [
        ("Net weight", lambda cells: cells.astype(str) + " kg"),
        ("Net weight", lambda cells: np.where(cells > 10, "heavy", "light")),
        ("discount", lambda cells: pd.to_datetime(cells, unit="D")),
        ("sent", dated("%Y-W%V")),
        ("sent", lambda cells: pd.to_datetime(cells).map(pd.Timestamp.timestamp)),
        ("country", lambda cells: cells.str[:2].str.upper()),
        ("country", lambda cells: pd.factorize(cells)[0]),
        ("express", lambda cells: cells.astype(int) + 2),
    ],
)
def test_what_cannot_be_read_as_before_is_refused_by_column(parcels, encoder, name, respell, n_rows):
    rows = parcels.assign(**{name: respell(parcels[name])})[:n_rows]
    with pytest.raises(MetaalError, match=f"row 0, column '{name}'.*--new-values"):
        encoder.transform(rows)
    assert np.isfinite(Encoder(new_values=name).fit(parcels).transform(rows)).all()


def test_translated_values_are_refused_but_a_new_value_is_not(parcels, encoder):
    german = {"Germany": "Deutschland", "France": "Frankreich", "Norway": "Norwegen"}
    with pytest.raises(MetaalError, match="column 'country'"):
        encoder.transform(parcels.assign(country=parcels.country.map(german)))
    [block] = [block for block in encoder.blocks if block.sources == ("country",)]
    assert not encoder.transform(parcels.assign(country="Poland"))[:, block.columns].any()


def test_percent_signs_may_be_dropped_in_either_way(parcels):
    signed = (parcels[["discount"]].astype(str) + "%").assign(weight=parcels["Net weight"])
    encoder = Encoder().fit(signed)
    for discount in (parcels.discount, parcels.discount / 100):
        X = encoder.transform(signed.assign(discount=discount))
        np.testing.assert_allclose(X, encoder.transform(signed), atol=1e-6)


def test_a_few_slips_and_known_words_stay_gaps():
    encoder = Encoder().fit(pd.DataFrame({"x": [*np.linspace(0, 1, 50).astype(str), "unknown"]}))
    assert encoder.transform(pd.DataFrame({"x": ["unknown"]})).tolist() == [[0]]
    assert encoder.transform(pd.DataFrame({"x": ["0.9"] * 20 + ["see note"]}))[-1] == 0


@pytest.mark.parametrize(("order", "meant"), [("dmy", "2024-11-07"), ("mdy", "2024-07-11")])
def test_an_ambiguous_date_needs_its_order(parcels, order, meant):
    encoder, row = Encoder().fit(parcels), parcels[:1]
    with pytest.raises(MetaalError, match=r"'07/11/2024' in row 0, column 'sent'.*--date-order"):
        encoder.transform(row.assign(sent="07/11/2024"))
    expected = encoder.transform(row.assign(sent=meant))
    encoder.set_params(date_order=order)
    assert np.array_equal(encoder.transform(row.assign(sent="07/11/2024")), expected)


def test_later_dates_keep_the_order_of_the_original_ones(parcels):
    written = dated("%d/%m/%Y")(parcels.sent).to_frame()
    X = Encoder().fit(written).transform(pd.DataFrame({"sent": ["07/11/2024", "2024-11-07"]}))
    assert np.array_equal(X[0], X[1])


def test_the_decimal_mark_can_be_given():
    written = pd.DataFrame({"x": ["1,250", "2,500", "7"]})
    assert "--decimal" in Encoder().fit(written).columns[0].note
    for mark, numbers in ((",", [1.25, 2.5, 7]), (".", [1250, 2500, 7])):
        np.testing.assert_allclose(
            Encoder(decimal=mark).fit_transform(written), Encoder().fit_transform(pd.DataFrame(numbers))
        )


@pytest.mark.parametrize("rename", [str.upper, str.title, lambda name: name.lower().replace(" ", "_")])
def test_headers_may_be_in_another_case(parcels, encoder, rename):
    assert np.array_equal(encoder.transform(parcels.rename(columns=rename)), encoder.transform(parcels))


def test_a_header_that_could_be_either_column_is_refused():
    encoder = Encoder().fit(pd.DataFrame({"ab": [1, 4, 2], "AB": [7, 1, 3]}))
    with pytest.raises(MetaalError, match="lack the column 'AB', 'ab'"):
        encoder.transform(pd.DataFrame({"Ab": [1], "aB": [2]}))


def test_a_stored_encoder_holds_no_text_of_the_rows(parcels):
    notes = [f"Handle the xylophone of customer {i} with care" for i in range(N)]
    weights = ["roughly nine", *parcels["Net weight"].astype(str)[1:]]
    frame = parcels.assign(note=notes, weight=weights)
    fitted = Encoder().fit(frame)
    stored = storage.dumps(fitted)
    assert not any(word in stored.lower() for word in (b"germany", b"xylophone", b"roughly"))
    assert np.array_equal(storage.loads(stored).transform(frame), fitted.transform(frame))


def test_it_is_a_step_of_a_pipeline(parcels):
    y = (parcels.country == "France") & parcels.express
    pipeline = make_pipeline(Encoder(), LogisticRegression(C=100))
    search = GridSearchCV(pipeline, {"encoder__ignore": [["country"], ["sent"]]}, cv=2).fit(parcels, y)
    assert search.best_params_ == {"encoder__ignore": ["sent"]}
    assert search.score(parcels, y) == 1
    assert search.best_estimator_[:-1].transform(parcels).shape == (N, 15)
    assert not clone(search.best_estimator_[0]).columns
