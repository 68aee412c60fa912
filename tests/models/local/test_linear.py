import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.models.local.compiler import compiled
from harness.models.local.cpu_linear import halved_product


@settings(max_examples=60)
@given(rows=st.integers(1, 220), depth=st.integers(1, 70), outputs=st.integers(1, 100), biased=st.booleans())
def test_halved_weights_give_the_float32_product_whatever_shares_the_batch(rows, depth, outputs, biased):
    if compiled("cpu_linear.c") is None:
        pytest.skip("needs a C compiler with OpenMP")
    torch.manual_seed(rows)
    weight, bias = torch.randn(outputs, depth).bfloat16().float(), torch.randn(outputs) if biased else None
    inputs = torch.randn(1, depth, rows).mT
    multiply = halved_product(weight, bias)

    product = multiply(inputs)

    torch.testing.assert_close(product, torch.nn.functional.linear(inputs, weight, bias), atol=2e-5, rtol=1e-5)
    assert torch.equal(product[0, -1], multiply(inputs[0, -1]))


def test_weights_that_need_float32_are_never_rounded():
    assert halved_product(torch.full((4, 4), 1.001), None) is None
