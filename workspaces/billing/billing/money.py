import re
from collections.abc import Sequence

_AMOUNT = re.compile(r"(-?)([0-9]+)(?:\.([0-9]{1,2}))?")


def parse_amount(text: str) -> int:
    """The cents in an amount such as "12.5" or "-0.07"."""
    match = _AMOUNT.fullmatch(text)
    if match is None:
        raise ValueError(f"Not an amount: {text!r}")
    sign, units, fraction = match.groups()
    cents = int(units) * 100 + int((fraction or "").ljust(2, "0"))
    return -cents if sign else cents


def format_amount(cents: int) -> str:
    """Text that `parse_amount` reads back, always with two decimals."""
    units, fraction = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units}.{fraction:02d}"


def divide(numerator: int, denominator: int) -> int:
    """The nearest whole number, with halves away from zero. The denominator is positive."""
    rounded = (2 * abs(numerator) + denominator) // (2 * denominator)
    return -rounded if numerator < 0 else rounded


def allocate(cents: int, weights: Sequence[int]) -> list[int]:
    """Splits `cents` in proportion to `weights`, into shares that add up to it.

    The cents that are left over go, one each, to the shares that rounding down cost most, and to the earlier of two
    that lost the same. A negative amount is split as the positive one is.
    """
    total = sum(weights)
    if total == 0 or any(weight < 0 for weight in weights):
        raise ValueError("Weights must not be negative, and one must be positive")
    if cents < 0:
        return [-share for share in allocate(-cents, weights)]
    shares = [cents * weight // total for weight in weights]
    by_loss = sorted(range(len(weights)), key=lambda index: -(cents * weights[index] % total))
    for index in by_loss[: cents - sum(shares)]:
        shares[index] += 1
    return shares
