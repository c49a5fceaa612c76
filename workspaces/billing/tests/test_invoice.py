import pytest

from billing.invoice import Invoice, Line


def test_adds_tax_to_the_lines():
    invoice = Invoice([Line("Seats", 3, 1000, 2000), Line("Book", 1, 500)])
    assert (invoice.subtotal(), invoice.tax(), invoice.total()) == (3500, 600, 4100)


def test_takes_the_discount_off_before_tax():
    invoice = Invoice([Line("Seats", 3, 1000, 2000), Line("Book", 1, 1000)], discount=400)
    assert (invoice.net_amounts(), invoice.total()) == ([2700, 900], 4140)


def test_refuses_a_discount_above_the_subtotal():
    with pytest.raises(ValueError):
        Invoice([Line("Book", 1, 500)], discount=501).total()
