import pytest

from billing.money import allocate, format_amount, parse_amount


def test_parses_units_and_cents():
    assert parse_amount("12.34") == 1234
    assert parse_amount("7") == 700


@pytest.mark.parametrize("text", ["", "1.234", "1,00", "ten"])
def test_refuses_what_is_no_amount(text):
    with pytest.raises(ValueError):
        parse_amount(text)


def test_formats_two_decimals():
    assert format_amount(1205) == "12.05"


def test_allocates_in_proportion():
    assert allocate(1000, [3, 1]) == [750, 250]


def test_refuses_weights_that_are_all_zero():
    with pytest.raises(ValueError):
        allocate(100, [0, 0])
