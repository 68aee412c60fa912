import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.models.local.cpu.product import PanelProduct


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 5e-3)])
@settings(max_examples=60)
@given(
    rows=st.integers(0, 14) | st.integers(0, 600),
    pairs=st.integers(1, 300),
    outputs=st.integers(1, 150),
    kind=st.sampled_from(["plain", "biased", "gated"]),
)
def test_panels_give_the_float32_product_whatever_shares_the_batch(dtype, tolerance, rows, pairs, outputs, kind):
    torch.manual_seed(rows)
    weights = (torch.randn(2, outputs, 2 * pairs) / pairs**0.5).bfloat16()
    bias = torch.randn(2 * outputs) if kind == "biased" else None
    inputs = torch.randn(1, 2 * pairs, rows).to(dtype).mT
    multiply = PanelProduct([*weights], bias, dtype, kind == "gated")

    product = multiply(inputs)

    expected = torch.nn.functional.linear(inputs.float(), weights.flatten(0, 1).float(), bias)
    if kind == "gated":
        expected = torch.nn.functional.silu(expected[..., :outputs]) * expected[..., outputs:]
    else:
        assert torch.equal(multiply.rows(torch.arange(2 * outputs)), weights.flatten(0, 1))
    torch.testing.assert_close(product.float(), expected, atol=5e-5, rtol=tolerance)
    assert torch.equal(product[0, -1:], multiply(inputs[0, -1:]))


def test_weights_that_need_float32_are_never_rounded():
    assert PanelProduct.serves(torch.full((4, 4), 1.5), torch.float32)
    assert not PanelProduct.serves(torch.full((4, 4), 1.001), torch.float32)
