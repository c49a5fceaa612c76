from dataclasses import dataclass, field

from billing.money import allocate, divide


@dataclass(frozen=True)
class Line:
    description: str
    quantity: int
    unit_price: int
    #: In hundredths of a percent: 1950 is 19.5%.
    tax_rate: int = 0

    def __post_init__(self) -> None:
        if self.quantity < 1 or self.unit_price < 0 or self.tax_rate < 0:
            raise ValueError("A line needs a quantity, and no negative price or rate")

    @property
    def amount(self) -> int:
        return self.quantity * self.unit_price


@dataclass
class Invoice:
    lines: list[Line] = field(default_factory=list)
    #: Cents off the subtotal. It is shared among the lines by their amounts, before tax.
    discount: int = 0

    def subtotal(self) -> int:
        return sum(line.amount for line in self.lines)

    def net_amounts(self) -> list[int]:
        """Each line's amount, less its share of the discount."""
        amounts = [line.amount for line in self.lines]
        if not 0 <= self.discount <= self.subtotal():
            raise ValueError("The discount must be between nothing and the subtotal")
        if self.discount == 0:
            return amounts
        return [amount - share for amount, share in zip(amounts, allocate(self.discount, amounts))]

    def tax(self) -> int:
        """Rounded once for each rate, and not for each line."""
        bases: dict[int, int] = {}
        for line, net in zip(self.lines, self.net_amounts()):
            bases[line.tax_rate] = bases.get(line.tax_rate, 0) + net
        return sum(divide(base * rate, 10_000) for rate, base in bases.items())

    def total(self) -> int:
        return sum(self.net_amounts()) + self.tax()
