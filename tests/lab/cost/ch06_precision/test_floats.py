"""Our own formats against the ones that PyTorch and NumPy implement."""

import math

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lab.cost.ch06_precision.floats import BF16, FP16, FP32

DTYPES = {FP32: torch.float32, FP16: torch.float16, BF16: torch.bfloat16}
each_format = pytest.mark.parametrize("form", DTYPES, ids=lambda form: form.name)


@each_format
@settings(deadline=None)
@given(value=st.floats(width=32, allow_nan=False))
@example(value=257.0)  # A tie in BF16.
@example(value=65520.0)  # The first number that FP16 cannot hold.
@example(value=2.0**-25)  # Half of FP16's smallest number.
@example(value=3 * 2.0**-24)  # An FP16 number with no leading 1.
@example(value=-0.0)
def test_rounding_and_bits_match_torch(form, value):
    stored = torch.tensor([value]).to(DTYPES[form])
    assert form.nearest(value) == stored.item()
    if stored.isfinite():
        width = 8 * stored.itemsize
        pattern = stored.view(torch.int32 if width == 32 else torch.int16).item() % 2**width
        assert form.bits(value).replace(" ", "") == f"{pattern:0{width}b}"


@each_format
def test_spacing_is_the_distance_to_the_next_number(form):
    for value in (0.0, 0.125, 1.0, 16.0, 31.5, 256.0):
        here = torch.tensor(value, dtype=DTYPES[form])
        assert form.spacing(value) == (here.nextafter(here + 64).double() - value).item()
    assert form.largest == torch.finfo(DTYPES[form]).max


@pytest.mark.parametrize(("form", "dtype"), [(FP32, np.float32), (FP16, np.float16)])
def test_a_running_total_matches_numpy(form, dtype):
    values = np.random.RandomState(0).normal(size=500)
    assert form.add_up(values.tolist()) == np.add.accumulate(values.astype(dtype))[-1]


def test_order_changes_a_total():
    assert BF16.add_up([256, 1, 1]) == 256
    assert BF16.add_up([1, 1, 256]) == 258


@pytest.mark.parametrize("value", [70000.0, math.inf, math.nan])
def test_a_number_with_no_finite_bits_is_refused(value):
    with pytest.raises(ValueError, match="not a finite number in FP16"):
        FP16.fields(value)
