from functools import cache

import numpy as np
import pytest

from hdatune import CORAL, BayesLogistic, Domain, FeatureAugmentation, Pooled, SourceOnly, SourcePrior, Teacher
from hdatune.methods.overlap.coral import recoloured
from tests.simulated_sites import site

TRANSFER = [SourcePrior(), SourceOnly(), Pooled(), Pooled(classifier="extra-trees"), Teacher(), FeatureAugmentation()]
TRANSFER.append(CORAL())
GRADES = ("a", "b", "c")


def domain(frame):
    return Domain(frame.drop(columns="label"), frame["label"])


@cache
def source(labels="right", classes=("ill", "well"), without=("pressure",)):
    frame = site(1, 400, classes=classes[::-1] if labels == "reversed" else classes, without=without)
    if labels == "shuffled":
        frame["label"] = np.random.default_rng(0).permutation(frame["label"])
    return domain(frame.iloc[:, ::-1])


def fitted(model, labelled, given, seed=2, **how):
    target = site(seed, 200, labelled, **how)
    return model.fit(target.drop(columns="label"), target["label"].fillna("-1"), source=given)


def accuracy(model, **how):
    test = site(0, 1000, **how)
    return model.score(test.drop(columns="label"), test["label"])


@pytest.mark.parametrize("model", TRANSFER, ids=repr)
@pytest.mark.parametrize("labelled", [0, 1, 12])
def test_each_method_learns_from_the_columns_of_the_same_name_with_few_labels_or_none(model, labelled):
    assert accuracy(fitted(model, labelled, source())) > 0.77


@pytest.mark.parametrize("model", [SourcePrior(), Pooled(), Teacher(), FeatureAugmentation(), CORAL()], ids=repr)
def test_a_column_of_the_targets_own_gets_a_weight_before_any_label(model):
    rows = site(0, 50).drop(columns="label")
    higher, lower = (fitted(model, 0, source()).decision_function(rows.assign(pressure=each)) for each in (60, 40))
    assert (higher - lower > 0.1).all()


@pytest.mark.parametrize("model", TRANSFER, ids=repr)
def test_two_sources_with_other_columns_add_up(model):
    halves = [source(without=("age", "pressure", "pulse")), source(without=("weight", "sugar"))]
    assert accuracy(fitted(model, 0, halves)) > max(accuracy(fitted(model, 0, each)) for each in halves)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [("ill", "well"), GRADES])
def test_a_right_source_gains_and_a_misleading_one_does_little_harm(classes):
    def mean(model, given):
        fits = (fitted(model, 20, given, seed, classes=classes) for seed in range(2, 8))
        return np.mean([accuracy(each, classes=classes) for each in fits])

    alone = mean(BayesLogistic(), None)
    assert mean(SourcePrior(), source("right", classes)) > alone + 0.03
    assert mean(SourcePrior(), source("shuffled", classes)) > alone - 0.02
    assert mean(SourcePrior(), source("reversed", classes)) > alone - 0.02


def test_the_labels_decide_which_source_to_trust():
    assert fitted(SourcePrior(), 40, source()).trust_ > 0.9
    assert fitted(SourcePrior(), 40, source("reversed")).trust_ < 0.1
    assert fitted(SourcePrior(), 6, source("shuffled")).trust_ < 0.1
    assert accuracy(fitted(SourcePrior(), 20, [source("reversed"), source(), source("shuffled")])) > 0.8


def test_twenty_labels_give_calibrated_probabilities():
    rows = site(0, 1000).drop(columns="label")
    fits = (fitted(SourcePrior(), 20, source(), seed) for seed in range(2, 8))
    assert abs(np.mean([each.predict_proba(rows).max(axis=1).mean() - accuracy(each) for each in fits])) < 0.04


def test_a_sources_class_is_predicted_only_if_the_labels_may_have_missed_it():
    def classes(labelled, names):
        model = fitted(SourcePrior(), labelled, source(classes=GRADES), classes=names)
        return model.classes_.tolist()

    assert classes(8, ("a", "c")) == ["a", "b", "c"]
    assert classes(60, ("a", "c")) == ["a", "c"]
    assert classes(12, ("a", "middle", "c")) == ["a", "c", "middle"]


def test_a_source_without_a_shared_column_is_reported_and_changes_nothing():
    other = domain(site(1, 50).rename(columns=lambda name: name if name == "label" else name[::-1]))
    with pytest.warns(UserWarning, match="shares no column"):
        model = fitted(SourcePrior(), 20, other)
    assert model.trust_ == 0
    assert accuracy(model) == accuracy(fitted(BayesLogistic(), 20, None))


def test_coral_gives_the_source_the_targets_covariance():
    random = np.random.default_rng(0)
    theirs, ours = (100 * random.normal(size=(500, 3)) @ random.normal(size=(3, 3)) for _ in range(2))
    moved = recoloured(theirs[None], ours)
    assert moved.T @ moved == pytest.approx(ours.T @ ours, rel=0.02)
