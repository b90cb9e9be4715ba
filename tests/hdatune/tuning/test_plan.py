"""How a number of candidates is shared."""

from hdatune import resume, search


def test_the_methods_of_a_users_space_get_as_many_candidates_each_however_they_are_added(tables):
    space = {"methods": {"lda": {"shrinkage": {"uniform": [0.1, 1]}}, "extra-trees": {"trees": {"integer": [2, 9]}}}}
    run = search(target="target.csv", space=space, candidates=5, progress=False)
    assert run.candidates["method"].value_counts().tolist() == [3, 2]
    assert resume(run.path, candidates=14, progress=False).candidates["method"].value_counts().tolist() == [7, 7]
