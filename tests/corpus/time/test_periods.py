from datetime import date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from topicdrift import TopicdriftError
from topicdrift.corpus.time.periods import bin_column, bin_times


def labels(values, period="auto", date_format=None):
    calendar, keys = bin_times(values, period, date_format)
    return [calendar.label(key) for key in keys]


@pytest.mark.parametrize(
    "written",
    [
        "2020-03-04",
        " 2020/3/4 ",
        "2020-03-04T23:30:00-08:00",
        "2020-03-04T00:30:00.123+0900",
        "2020-03-04 10:00:00 UTC",
        "20200304T101500Z",
        "March 4, 2020",
        "March 4, 2020 Wednesday",
        "Mar. 4th, 2020, 3:05 PM EST",
        "4 March 2020",
        "04-Mar-20",
        "4. März 2020",
        "4 de marzo de 2020",
        "2020年3月4日",
        "04.03.2020",
        "Wed, 04 Mar 2020 23:59:00 -0500 (EST)",
        "Wed Mar 04 10:00:00 +0000 2020",
        "20200304",
        "2020 4 MAR",
        "4-6 March 2020",
        "2020-03-04 10:00:00 Europe/Berlin",
        "March 4, 2020 at 10:00 AM Pacific Standard Time",
        "Wed Mar 04 2020 10:00:00 GMT+0100 (Central European Standard Time)",
        "Wed 4 Mar 10:00:00 MSK 2020",
        "3:05 PM · Mar 4, 2020",
        "4. marts 2020 kl. 15.04",
        "\u202a2020\u200f/\u200e03\u200f/04\u202c",
        "٤ مارس ٢٠٢٠",
        "4 มี.ค. 2563",
        "20년 3월 4일",
        43894,
        43894.75,
        1583316000,
        1583316000000,
        date(2020, 3, 4),
        datetime(2020, 3, 4, 23, 30, tzinfo=ZoneInfo("America/Los_Angeles")),
        np.datetime64("2020-03-04T10:00"),
    ],
)
def test_ways_to_write_a_day(written):
    assert labels([written], "day") == ["2020-03-04"]


@pytest.mark.parametrize(
    ("values", "period", "expected"),
    [
        (["2020.0", 1999], "year", ["2020", "1999"]),
        ([1994.0, 2000.5], "decade", ["1990-1999", "2000-2009"]),
        ([0, 1, 2016], 1, ["0", "1", "2016"]),
        ([-3, 12], "5", ["-5 to -1", "10-14"]),
        ([0.3, 0.45], 0.1, ["0.3-0.4", "0.4-0.5"]),
        ([43894], 1, ["43894"]),
        (["2020-03", "April 2021", "5/2021"], "month", ["2020-03", "2021-04", "2021-05"]),
        (["2016 Jan-Feb", "Nov/Dec 2016"], "month", ["2016-01", "2016-11"]),
        (["Summer 2016", "2017 Fall-Winter", "2018-2019"], "auto", ["2016", "2017", "2018"]),
        (["5 listopada 2020", "5 lutego 2020"], "month", ["2020-11", "2020-02"]),
        (["5 listopada 2020", "5 veljače 2020"], "month", ["2020-10", "2020-02"]),
        (
            ["5 mai 2020", "5 czerwca 2020", "5 Oct 2020"],
            "month",
            ["2020-05", "2020-06", "2020-10"],
        ),
        (["13.01.21", "14.01.21", "02.02.21"], "month", ["2021-01", "2021-01", "2021-02"]),
        ([202011, 202012], "auto", ["2020-11", "2020-12"]),
        (["2020Q1", "Q3 2020", "2020-Q4"], "auto", ["2020-Q1", "2020-Q3", "2020-Q4"]),
        (["2021-01-03", "2021-W01"], "week", ["2020-W53", "2021-W01"]),
        (["1605-11-05", "1066", "2020-12-31"], "year", ["1605", "1066", "2020"]),
        (["1994-12-31", "1995-01-01"], 5, ["1990-1994", "1995-1999"]),
        (["03/04/2020", "25/04/2020"], "month", ["2020-04", "2020-04"]),
        (["03/04/2020", "04/25/2020"], "month", ["2020-03", "2020-04"]),
        (["03/04/2020", "05/06/2021"], "year", ["2020", "2021"]),
        ([43894, 43925, 2019], "year", ["2020", "2020", "2019"]),
        (["2020-03-04", "43925"], "month", ["2020-03", "2020-04"]),
        (pd.Series(pd.to_datetime(["2020-12-31 23:00-05:00"])), "year", ["2020"]),
        (pd.period_range("2020Q1", periods=2, freq="Q"), "auto", ["2020-Q1", "2020-Q2"]),
        (pl.Series([datetime(2021, 1, 1)]).dt.convert_time_zone("EST"), "year", ["2020"]),
    ],
)
def test_labels(values, period, expected):
    assert labels(values, period) == expected


@pytest.mark.parametrize(
    ("values", "period", "message"),
    [
        (["03/04/2020", "05/06/2020"], "month", "--date-format"),
        (["13/04/2020", "04/13/2020"], "year", "mix orders"),
        (["24. 1. 2.", "24. 1. 9."], "month", "day-first or year-first"),
        (["24/01/13", "24/02/15"], "month", "day-first or year-first"),
        (["13/1/67", "14/1/67"], "month", "century or era"),
        (["13/1/2567"], "month", "century or era"),
        (["۱۴۰۲/۱۰/۱۲"], "month", "century or era"),
        (["5 listopada 2020"], "month", "2020-10-05 in Croatian"),
        (["soon", "later"], "year", "cannot be read"),
        ([2020, 2021], "month", "which month"),
        (["2020-01-01", "9999-12-31"], "day", "'9999-12-31'"),
        ([0, 1e18], 1, "limits"),
        ([2020], "fortnight", "period"),
        ([2020], 0, "period"),
        ([2020, None], "year", "Row 2"),
    ],
)
def test_refusals(values, period, message):
    with pytest.raises(TopicdriftError, match=message):
        bin_times(values, period)


@pytest.mark.parametrize(
    ("date_format", "expected"),
    [("day-first", "2020-04"), ("month-first", "2020-03"), ("%m/%d/%Y", "2020-03")],
)
def test_a_format_settles_the_order(date_format, expected):
    assert labels(["03/04/2020 10:00"], "month", date_format) == [expected]


@pytest.mark.parametrize("width", ["medium", "long", "full"])
def test_the_dates_of_the_largest_languages(width):
    dates = [date(2020, month, 2 * month) for month in range(1, 13)]
    codes = (
        "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nl no pl pt ro "
    )
    for code in f"{codes}ru sk sl sr sv sw ta th tr uk ur vi zh".split():
        written = [format_date(day, width, locale=code) for day in dates]
        assert labels(written, "day") == [day.isoformat() for day in dates], code


def test_a_lone_date_gets_a_warning(caplog):
    bin_times([*range(2000, 2020)] * 3, "year")
    assert not caplog.text
    bin_times([*range(2000, 2020), 1900], "year")
    assert "'1900' (row 21)" in caplog.text


def days(first, n_days, n_documents):
    return np.datetime64(first) + np.linspace(0, n_days - 1, n_documents).astype(int)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.repeat(np.arange(1946, 2025), 140), "year"),
        (np.repeat(np.arange(2000, 2013), 4), "year"),
        (np.repeat(np.arange(2000, 2005), 4), "year"),
        (days("1790-01-08", 86_000, 240), "decade"),
        (days("2020-01-01", 30, 5_000), "day"),
        (days("2020-01-01", 365, 5_000), "week"),
        (days("2020-01-01", 365, 300), "month"),
        (days("2010-01-01", 3_650, 50_000), "month"),
        (days("2010-01-01", 3_650, 400), "year"),
        (np.repeat([f"{year}-01-01" for year in range(2010, 2015)], 2_000), "year"),
        (np.repeat(np.arange(12), 500), "1 wide"),
        (np.append(days("2020-01-01", 365, 5_000), np.datetime64("1970-01-01")), "week"),
    ],
)
def test_auto_is_neither_thin_nor_coarse(values, expected, caplog):
    assert bin_times(values)[0].describe() == expected
    assert f"Period: {expected}" in caplog.text


@given(st.dates(date(1000, 1, 1), date(2400, 1, 1)), st.lists(st.integers(0, 900), min_size=1))
def test_periods_agree_with_the_standard_library(first, offsets):
    dates = [first + timedelta(offset) for offset in offsets]
    twins = {
        "day": date.isoformat,
        "week": lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
        "month": lambda day: f"{day.year}-{day.month:02}",
        "quarter": lambda day: f"{day.year}-Q{(day.month - 1) // 3 + 1}",
        "year": lambda day: str(day.year),
        "decade": lambda day: f"{day.year // 10}0-{day.year // 10}9",
    }
    for unit, twin in twins.items():
        calendar, keys = bin_times(dates, unit)
        assert [calendar.label(key) for key in keys] == list(map(twin, dates))
        spans = [calendar.bounds(key) for key in range(keys[0] - 1, keys[0] + 2)]
        assert all(left[1] == right[0] for left, right in pairwise(spans))
        moment = dates[0].year if unit in ("year", "decade") else dates[0]
        assert spans[1][0] <= moment < spans[1][1]


@given(st.lists(st.integers(-5_000, 5_000), min_size=1), st.integers(1, 50))
def test_numbers_fall_in_bins_of_the_given_width(numbers, width):
    assert bin_times(numbers, width)[1].tolist() == [number // width for number in numbers]


@given(
    st.lists(st.dates(date(2000, 1, 1), date(2030, 1, 1)), min_size=1, max_size=4), st.booleans()
)
def test_day_and_month_are_never_swapped_silently(dates, day_first):
    written = [day.strftime("%d/%m/%Y" if day_first else "%m/%d/%Y") for day in dates]
    if any(day.day > 12 for day in dates) or all(day.day == day.month for day in dates):
        assert labels(written, "day") == [day.isoformat() for day in dates]
    else:
        with pytest.raises(TopicdriftError, match="--date-format"):
            labels(written, "day")


@pytest.mark.parametrize("times", [["2020-03-04 10:00", " n/a", None, "'2021-05-06"], ["7,0", "9"]])
def test_times_that_repeat_are_read_as_if_each_stood_alone(times, monkeypatch):
    texts = pl.Series([time for time in times for _ in range(4)])
    expected = bin_column(texts, 1)
    monkeypatch.setattr("topicdrift.corpus.values._MANY_ROWS", 4)
    found = bin_column(texts, 1)
    assert found.keys.equals(expected.keys) and found.extent == expected.extent
