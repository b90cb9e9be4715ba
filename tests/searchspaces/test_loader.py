from pathlib import Path

import numpy as np
import pytest

from hdatune import InputError
from hdatune.models.registry import METHODS
from hdatune.tuning.search_space import read_search_space
from searchspaces import fixed_space_text, load_space


def space_of(body, method="scp-ecoc"):
    Path("space.yaml").write_text(f"methods:\n  {method}: {{{body}}}\n")
    return read_search_space("space.yaml", []).space.methods[method]


def test_every_method_has_a_valid_default_space():
    assert read_search_space("plain", []).methods == list(METHODS)
    methods = load_space("default").methods
    varied = {
        name for space in methods.values() for name, each in space.dimensions.items() if len(each.values.extremes()) > 1
    }
    assert varied >= {"alpha_s", "alpha_t", "beta", "gamma", "eta", "lambda", "code", "code_length", "scaling"}


@pytest.mark.parametrize("method", ["scp-ova", "scp-ecoc"])
def test_the_papers_grid(method):
    space = read_search_space("paper", [method]).space.methods[method]
    points = list(space.points())
    assert space.is_grid
    assert len({tuple(point.items()) for point in points}) == len(points) == 3125
    assert {point["beta"] for point in points} == {1, 2, 5, 10, 100}


def test_ranges_are_drawn_as_named():
    space = space_of(
        "eta: {uniform: [0, 10]}, gamma: {loguniform: [1e-4, 1E0]}, m: {integer: [1, 3]}, beta: {choice: [1, 5]}"
    )
    random = np.random.default_rng(0)
    draws = {name: np.array([space.draw(random)[name] for _ in range(3000)]) for name in space.dimensions}
    assert np.quantile(draws["eta"], [0, 0.25, 0.5, 1]) == pytest.approx([0, 2.5, 5, 10], abs=0.3)
    assert np.quantile(np.log10(draws["gamma"]), [0, 0.25, 0.5, 1]) == pytest.approx([-4, -3, -2, 0], abs=0.15)
    assert np.bincount(draws["m"]) / 3000 == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3], abs=0.03)
    assert set(draws["beta"]) == {1, 5}
    assert space.defaults() == {"eta": 5, "gamma": 0.01, "m": 2, "beta": 1}


def test_a_parameter_may_depend_on_one_written_after_it():
    space = space_of("code_length: {grid: [10, 20], when: {code: random}}, code: [exhaustive, random]")
    assert list(space.points()) == [
        {"code": "exhaustive"},
        {"code": "random", "code_length": 10},
        {"code": "random", "code_length": 20},
    ]


def test_a_fixed_space_gives_back_its_parameters():
    params = {"gamma": 1e-05, "m": None, "fit_intercept": False, "scaling": "none", "beta": 3}
    Path("best.yaml").write_text(fixed_space_text("scp-ova", params))
    assert list(load_space("best.yaml").methods["scp-ova"].points()) == [params]


def test_keys_may_have_any_case_and_numbers_a_leading_zero():
    assert list(space_of("Alpha S: {Grid: [010]}", "scp-ova").points()) == [{"alpha_s": 10}]


def test_a_space_as_windows_saves_it():
    Path("space.yaml").write_bytes("\ufeff# größe\r\nmethods:\r\n  lda:\r\n".encode())
    assert list(load_space("space.yaml").methods["lda"].points()) == [{}]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("gama: 1", "Unknown parameter 'gama' of scp-ecoc. Did you mean 'gamma'?"),
        ("gamma: [1, -1]", "gamma must be a number above 0"),
        ("gamma: {uniform: [0, 1]}", "gamma must be a number above 0"),
        ("m: {uniform: [1, 5]}", "m must be a whole number"),
        ("scaling: standart", "scaling must be one of standard"),
        ("gamma: {logunifrom: [1, 2]}", "unknown key 'logunifrom' in scp-ecoc.gamma. Did you mean 'loguniform'?"),
        ("gamma: {loguniform: [0, 2]}", "must start above 0"),
        ("gamma: {uniform: [2, 1]}", "low below high"),
        ("gamma: {uniform: [1]}", "give two numbers"),
        ("gamma: {uniform: [1, 2], choice: [1]}", "exactly one of"),
        ("gamma: {uniform: [1, 2], default: 3}", "not between 1.0 and 2.0"),
        ("gamma: {loguniform: [1e-200, 1e200]}", "too far"),
        ("gamma: []", r"scp-ecoc.gamma.grid is \[\]"),
        ("gamma: .nan", "scp-ecoc.gamma"),
        ("gamma: 1, gamma: 2", "line 2.*'gamma' is given twice"),
        ("gamma: [1", "not valid YAML"),
        ("gamma: !!python/name:os.getcwd ''", "not valid YAML"),
        ("m: {grid: [1], when: {code: random}}", "depends on 'code'"),
        ("code: exhaustive, m: {grid: [1], when: {code: random}}", "never applies"),
        ("m: {grid: [1], when: {eta: 1}}, eta: {grid: [1], when: {m: 1}}", "depend on one another"),
    ],
)
def test_an_invalid_parameter_is_explained(body, message):
    with pytest.raises(InputError, match=message):
        space_of(body)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no 'methods:' section"),
        ("methods: {scp-eco: {}}", "Did you mean 'scp-ecoc'"),
        ("methods: {}", "methods is {}"),
        ("format_version: 2\nmethods: {lda: {}}", "Upgrade hdatune"),
    ],
)
def test_an_invalid_file_is_explained(text, message):
    Path("space.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_search_space("space.yaml", [])
