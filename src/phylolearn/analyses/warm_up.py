"""Compile every kernel, so that parallel jobs find them in the cache."""

from phylolearn.learn.neighbors import PhyloKNeighborsRegressor
from phylolearn.learn.perceptron import PERCEPTRONS
from phylolearn.learn.pgls import PGLS
from phylolearn.learn.regression_tree import PhyloTreeRegressor
from phylolearn.learn.som import SelfOrganizingMap
from phylolearn.stats.simulate import simulate_traits
from phylolearn.tree.simulate import simulate_tree


def warm_up() -> None:
    tree = simulate_tree(20)
    X = simulate_traits(tree, 3)
    y = X.pop("x3")
    PGLS(tree, "kappa").fit(X, y).profile(2)
    for regressor in (PhyloTreeRegressor, PhyloKNeighborsRegressor):
        regressor(tree).fit(X, y).predict(X)
    for perceptron in PERCEPTRONS.values():
        perceptron(tree, epochs=1).fit(X, y > y.median())
    SelfOrganizingMap(epochs=1).fit(X)
