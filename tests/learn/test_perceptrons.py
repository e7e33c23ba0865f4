import dense
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from phylolearn import CladeKFold, ESSGuidedPerceptron, ESSPocketPerceptron, InputError, ess_scorer

TWINS = {ESSPocketPerceptron: dense.algorithm_7, ESSGuidedPerceptron: dense.algorithm_8}
TREE = dense.awkward_tree(2, 60)
X, y = dense.regression_data(TREE)
both = pytest.mark.parametrize("perceptron", TWINS)


@both
@given(st.integers(0, 10_000), st.booleans(), st.booleans())
def test_same_weights_as_the_pseudocode(perceptron, seed, with_tree, separable):
    tree = dense.awkward_tree(seed, 30)
    X, y = dense.regression_data(tree, seed, share=0.8)
    y = X.x0 if separable else y
    y = (y > y.median()).astype(int)
    fit = perceptron(tree if with_tree else None, 4, 0.3, seed).fit(X, y)
    species = [name for name in tree.names if name in X.index] if with_tree else sorted(X.index)
    C = dense.covariance(tree, species) if with_tree else np.eye(24)
    last, stored = TWINS[perceptron](dense.with_intercept(X.loc[species]), y[species].to_numpy(), C, 4, 0.3, seed)
    assert_allclose([fit.last_intercept_, *fit.last_coef_], last, atol=1e-12)
    assert_allclose([fit.intercept_, *fit.coef_], stored, atol=1e-12)


@both
def test_text_classes_and_a_constant_feature(perceptron):
    labels = (X.x0 > X.x0.median()).map({True: "wet", False: "dry"})
    fit = perceptron(TREE, epochs=200).fit(X.assign(same=1.0), labels)
    assert fit.score(X.assign(same=1.0), labels[::-1]) == 1


@both
@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (y * 0, {}, "y has 1"),
        (y.rank() % 3, {}, "y has 3"),
        ((y > 3)[1:].reindex(y.index), {}, f"no class for {y.index[0]}"),
        (y > 3, {"learning_rate": 1e308}, "Lower learning_rate"),
        (y > 3, {"epochs": 0}, "epochs"),
    ],
)
def test_bad_input_says_what_to_change(perceptron, labels, options, message):
    with pytest.raises(InputError, match=message):
        perceptron(TREE, **options).fit(X, labels)


@pytest.mark.parametrize("classifier", [ESSPocketPerceptron(TREE), LogisticRegression()])
def test_ess_accuracy_is_a_scorer(classifier):
    folds, labels = CladeKFold(TREE, 3), y > y.median()
    scores = cross_val_score(classifier, X, labels, cv=folds, scoring=ess_scorer(TREE))
    train, test = next(folds.split(X))
    right = classifier.fit(X.iloc[train], labels.iloc[train]).predict(X.iloc[test]) == labels.iloc[test]
    hits, misses = (dense.ess(dense.brownian(TREE, right.index[side])) for side in (right, ~right))
    assert scores[0] == pytest.approx(hits / (hits + misses))
