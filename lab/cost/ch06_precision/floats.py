"""Floating-point formats by hand: what a number rounds to, and the bits that hold it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    """One sign bit, then an exponent, then a fraction."""

    name: str
    exponent_bits: int
    fraction_bits: int

    @property
    def bias(self) -> int:
        """What is added to a power of two so that it can be stored without a sign."""
        return (1 << (self.exponent_bits - 1)) - 1

    @property
    def largest(self) -> float:
        return math.ldexp(2 - 2**-self.fraction_bits, self.bias)

    def power(self, value: float) -> int:
        """The power of two at or below `value`. Numbers near zero share the lowest one."""
        lowest = 1 - self.bias
        return max(math.frexp(value)[1] - 1, lowest) if value else lowest

    def spacing(self, value: float) -> float:
        """The gap between neighbouring numbers of the size of `value`."""
        return math.ldexp(1, self.power(value) - self.fraction_bits)

    def nearest(self, value: float) -> float:
        """The number that is stored for `value`. A tie goes to the even neighbour."""
        if not math.isfinite(value):
            return value
        gap = self.spacing(value)
        stored = round(abs(value) / gap) * gap
        return math.copysign(stored if stored <= self.largest else math.inf, value)

    def fields(self, value: float) -> tuple[int, int, int]:
        """The sign, exponent and fraction that are stored for `value`, as whole numbers."""
        stored = self.nearest(value)
        if not math.isfinite(stored):
            raise ValueError(f"{value} is not a finite number in {self.name}")
        # The leading 1 is not stored. A number too small to have one is marked by exponent 0.
        leading, fraction = divmod(int(abs(stored) / self.spacing(stored)), 1 << self.fraction_bits)
        exponent = self.power(stored) + self.bias if leading else 0
        return int(math.copysign(1, stored) < 0), exponent, fraction

    def bits(self, value: float) -> str:
        sign, exponent, fraction = self.fields(value)
        return f"{sign} {exponent:0{self.exponent_bits}b} {fraction:0{self.fraction_bits}b}"

    def add_up(self, values: Iterable[float]) -> float:
        """A running total, from left to right, that is rounded to this format at every step."""
        total = 0.0
        for value in values:
            total = self.nearest(total + self.nearest(value))
        return total


FP32 = Format("FP32", exponent_bits=8, fraction_bits=23)
FP16 = Format("FP16", exponent_bits=5, fraction_bits=10)
BF16 = Format("BF16", exponent_bits=8, fraction_bits=7)
FORMATS = (FP32, FP16, BF16)
