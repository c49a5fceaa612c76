import calendar
from datetime import date

from billing.money import divide

Period = tuple[date, date]


def add_months(day: date, months: int) -> date:
    """The same day of a later or earlier month, or that month's last day if it is too short."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def periods(anchor: date, count: int, months: int = 1) -> list[Period]:
    """The first `count` periods of a subscription that began on `anchor` and renews every `months` months."""
    if months < 1:
        raise ValueError("A period is at least one month")
    return [(add_months(anchor, index * months), add_months(anchor, (index + 1) * months)) for index in range(count)]


def prorate(cents: int, period: Period, since: date) -> int:
    """The part of a period's price that falls on the days from `since` to its end."""
    start, end = period
    if not start <= since <= end:
        raise ValueError(f"{since} is outside the period")
    return divide(cents * (end - since).days, (end - start).days)
