from datetime import date

import pytest

from billing.periods import add_months, periods, prorate

APRIL = (date(2025, 4, 1), date(2025, 5, 1))


def test_adds_months_across_a_year():
    assert add_months(date(2024, 11, 15), 3) == date(2025, 2, 15)


def test_takes_the_last_day_of_a_short_month():
    assert add_months(date(2024, 1, 31), 1) == date(2024, 2, 29)


def test_periods_follow_each_other():
    assert periods(date(2025, 3, 1), 2) == [(date(2025, 3, 1), date(2025, 4, 1)), APRIL]


def test_prorates_by_days():
    assert prorate(3000, APRIL, date(2025, 4, 21)) == 1000


def test_refuses_a_day_outside_the_period():
    with pytest.raises(ValueError):
        prorate(3000, APRIL, date(2025, 5, 2))
