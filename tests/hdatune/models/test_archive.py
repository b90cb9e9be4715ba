import numpy as np

from hdatune.models.archive import compacted, expanded


def test_compact_arrays_come_back_as_they_were():
    votes = np.asfortranarray([[0, 0.25, 0.75], [1, 0, 0], [0, 0, 0]], np.float32)
    edges = {f"edge{number}": np.array([-2, number]) for number in (127, 128, 2**15, 2**31)}
    arrays = {"own_votes": votes, "gamma": np.array(0.5), "none": np.empty((2, 0), int), **edges}
    stored = compacted(arrays)
    assert stored["own_votes"].tolist() == [0.25, 0.75, 1]
    assert [stored[name].itemsize for name in edges] == [1, 2, 4, 8]
    for restored in (expanded(stored), expanded(arrays)):
        assert restored.keys() == arrays.keys()
        for name, array in arrays.items():
            np.testing.assert_array_equal(restored[name], array, strict=True)
