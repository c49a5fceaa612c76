"""What the accounting export relies on."""

from billing.invoice import Invoice, Line
from billing.money import format_amount


def test_half_a_cent_of_tax_is_a_cent():
    assert Invoice([Line("Stamp", 1, 50, 500)]).tax() == 3


def test_amounts_have_no_separators():
    assert format_amount(123456789) == "1234567.89"
