import pytest

from topicdrift import TopicdriftError


def update(read, held, new, period, **options):
    model = read(["tax"] * len(held), time=held, period=period)
    return read(["farm"] * len(new), time=new, update=model, **options)


@pytest.mark.parametrize(
    ("held", "new", "period"),
    [
        ([2019, 2020, 2021], [2022] * 30 + [2202], "year"),
        ([2019, 2020, 2021], [2202], "year"),
        ([2019, 2020, 2021], [2202] * 30, "year"),
        (list(range(1790, 2021, 10)), [2202], "decade"),
        (list(range(1946, 2001)), [2001] * 30 + [2010], "year"),
        (["2020-01-05", "2020-02-05"], ["2020-03-05"] * 30 + ["2021-03-05"], "month"),
        (["2020-01-05", "2020-02-05"], ["2020-03-05", "2202-03-05"], "month"),
        ([1, 2, 3], [400] * 30, 1),
    ],
)
def test_a_far_date_is_refused_unless_it_is_accepted(read, held, new, period):
    with pytest.raises(TopicdriftError, match=rf"'{new[-1]}' \(row \d+\).*--accept-far-dates"):
        update(read, held, new, period)
    accepted = update(read, held, new, period, accept_far_dates=True)
    assert accepted.labels()[-1].startswith(str(new[-1])[:3])


@pytest.mark.parametrize(
    ("held", "new", "period"),
    [
        ([1990, 1991], [2020] * 30, "year"),  # a pause in collecting
        ([1990, 1991], [1992] * 30 + [1995], "year"),
        ([1900, 1920, 1940], [1980], "year"),  # thin throughout
        ([2300, 2301], [2302, 2303], "year"),  # fiction
        ([2019, 2020], [1202], "year"),  # It closes nothing.
        ([1, 2, 3], [20] * 30, 1),
    ],
)
def test_other_gaps_are_taken(read, held, new, period):
    assert update(read, held, new, period).column("status") == ["ok"] * (len(held) + len(new))


@pytest.mark.parametrize("period", ["auto", "year", "decade"])
def test_a_first_fit_refuses_a_far_date_too(read, period):
    texts, years = ["tax"] * 31, [2019, 2020, 2021] * 10 + [2202]
    with pytest.raises(TopicdriftError, match=r"'2202' \(row 31\).*--accept-far-dates"):
        read(texts, time=years, period=period)
    assert read(texts, time=years, period=period, accept_far_dates=True).n_rows == 31


def test_a_first_fit_may_trail_off(read):
    assert read(["tax"] * 31, time=[1990, 1991, 1992] * 10 + [2005], period="year").n_rows == 31
