import pytest

from news_agent.text.dates import find_dates
from news_agent.text.figures import find_figures


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1.2bn", [(1.2e9, "USD")]),
        ("1.2 billion dollars", [(1.2e9, "USD")]),
        ("£3m and €40k", [(3e6, "GBP"), (4e4, "EUR")]),
        ("twenty-three", [(23, "")]),
        ("two hundred and five", [(205, "")]),
        ("three hundred thousand", [(3e5, "")]),
        ("half a million", [(5e5, "")]),
        ("two dozen", [(24, "")]),
        ("1,234,567 or 1.234.567", [(1234567, ""), (1234567, "")]),
        ("3,5 %", [(3.5, "%")]),
        ("half of them", [(50, "%")]),
        ("0.25 percentage points", [(0.25, "points")]),
        ("5 to 10 million euros", [(5e6, "EUR"), (1e7, "EUR")]),
        ("it was -3°C", [(-3, "°C")]),
        ("won 3-1", [(3, ""), (1, "")]),
        ("the 21st, the twenty-first", [(21, "ordinal"), (21, "ordinal")]),
        ("in 2019, 2,019 came", [(2019, "year"), (2019, "")]),
        ("5 men, 6 boys", [(5, ""), (6, "")]),
        ("on July 14, 2022 and 3 May, a G7 tenant", []),
    ],
)
def test_figures_are_read_by_value_and_unit(text, expected):
    figures = find_figures(text)
    assert [(figure.value, figure.unit) for figure in figures] == expected
    assert all(text[figure.start : figure.end] == figure.text for figure in figures)


@pytest.mark.parametrize(
    ("stated", "given", "is_honest"),
    [
        ("3%", "2.9%", True),
        ("3%", "3.6%", False),
        ("about 20", "19", True),
        ("about 20", "14", False),
        ("at least 12", "12", True),
        ("at least 12", "19", False),
        ("over 1,000", "980", False),
        ("4,870", "about 5,000", False),
        ("50 basis points", "0.5 percentage points", True),
        ("12%", "12", False),
        ("2020", "2019", False),
    ],
)
def test_rounding_is_allowed_only_when_honest(stated, given, is_honest):
    assert find_figures(stated)[0].agrees_with(find_figures(given)[0]) is is_honest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("14 July 2022", [(2022, 7, 14)]),
        ("Sept. 3rd", [(None, 9, 3)]),
        ("2022-07-14", [(2022, 7, 14)]),
        ("in May", [(None, 5, None)]),
        ("they may march, and 5 may stay", []),
    ],
)
def test_dates_have_only_the_parts_stated(text, expected):
    assert [(d.year, d.month, d.day) for d in find_dates(text)] == expected
