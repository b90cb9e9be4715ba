import numpy as np

from hdatune.methods.shared.pseudo_labels import most_confident


def test_cdspp_labels_the_most_confident_share_of_each_class():
    cosines = np.array([[0.9, 0], [0.2, 0.1], [0.8, 0], [0.5, 0.4], [0.1, 0.15], [0.1, 0.3]])
    assert most_confident(cosines, 0.5).tolist() == [0, -1, 0, -1, -1, 1]
