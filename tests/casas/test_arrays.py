import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casas.arrays import FEW_MOMENTS, look_up


@pytest.mark.slow
@given(st.lists(st.integers(0, 9)), st.lists(st.integers(-1, 10)), st.booleans())
def test_looking_up_steps_is_a_binary_search_in_any_order(steps, moments, in_order):
    steps, moments = np.sort(steps), np.array(sorted(moments) if in_order else moments).repeat(FEW_MOMENTS // 2)
    values = np.arange(len(steps) + 1) * 10
    assert look_up(steps, values, moments).tolist() == [10 * (steps < moment).sum() for moment in moments]
