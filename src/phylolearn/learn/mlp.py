"""The thesis's neural network with a phylogenetic Gaussian loss."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from phylolearn.arrays import Floats
from phylolearn.covariance.covariance import Covariance
from phylolearn.covariance.design import Design
from phylolearn.errors import InputError, require_between, require_count, unknown
from phylolearn.learn.base import PhyloRegressor
from phylolearn.learn.network import Loss, Network
from phylolearn.learn.solvers import Solution, gradient_descent, lbfgs, levenberg_marquardt
from phylolearn.tree.tree import Tree

MAX_JACOBIAN = 50_000_000
MAX_LM_WEIGHTS = 3000


class PhyloMLPRegressor(PhyloRegressor):
    """A neural network of tanh units whose residuals evolve on a tree.

    It minimises r' inv(C) r, for the residuals r and their covariance C, plus `alpha` times its squared weights. X and
    y are standardised inside, and C is scaled so that a constant scores a loss of n - 1. So `alpha` means the same
    whatever the units of the data and of the tree.

    Parameters
    ----------
    tree : Tree or None
        Rows meet its tips by name, and it may have more species. With None, species are independent.
    model : {"lambda", "BM", "OU", "kappa", "delta", "EB"}
        The model of evolution of the residuals.
    parameter : float, optional
        Fixes the model's parameter. By default it is estimated from a linear model of the training rows.
    relatives : bool
        Add to each prediction the residual expected from the other training species. It can be changed after
        fitting. With False, `predict` takes species that are not in the tree.
    hidden_layer_sizes : sequence of int, or int
        The units in each hidden layer. () gives a linear model.
    alpha : float
        The weight decay. The default is cautious: near 100 species it fits little curvature, so tune it.
    solver : {"lm", "gd", "lbfgs"}
        Levenberg-Marquardt, gradient descent or L-BFGS. "lm" refuses over 3,000 weights, or 50 million species times
        weights. Beyond about 20 predictors, "lbfgs" is much faster.
    max_iter : int, optional
        The most steps. By default 100 for "lm", 5,000 for "gd" and 1,000 for "lbfgs".
    tol : float, optional
        Stop when a step changes the loss by less than this share. By default 1e-7, 1e-14 and 1e-13, in that order.
    learning_rate : float, optional
        The step size of gradient descent, which by default finds its own.
    random_state : int or None
        The seed of the first weights.

    Attributes
    ----------
    weights_ : ndarray
        All weights in one vector, layer by layer, for the standardised data.
    loss_curve_ : list of float
        The loss at the start and after each step.
    n_iter_ : int
        The number of steps taken.
    intercept_ : float
        Only with no hidden layer.
    coef_ : ndarray
        Only with no hidden layer: the slopes, in the units of the data.
    parameter_ : float
        The model's parameter, as given or estimated.
    parameter_on_bound_ : bool
        Whether the estimate lies at an end of the range that was searched.
    feature_names_in_ : ndarray
        The columns of X.
    n_features_in_ : int
        Their number.

    References
    ----------
    Marquardt 1963, Journal of the Society for Industrial and Applied Mathematics 11: 431-441.
    Hagan and Menhaj 1994, IEEE Transactions on Neural Networks 5: 989-993.

    Examples
    --------
    >>> from phylolearn import simulate_traits, simulate_tree
    >>> tree = simulate_tree(200)
    >>> data = simulate_traits(tree, 3)
    >>> X, y = data[["x1", "x2"]], data["x1"] ** 2 + data["x3"] / 10
    >>> fit = PhyloMLPRegressor(tree, alpha=1).fit(X[::2], y[::2])
    >>> fit.score(X[1::2], y[1::2]) > 0.8
    True
    """

    def __init__(
        self,
        tree: Tree | None,
        model: str = "lambda",
        parameter: float | None = None,
        relatives: bool = True,
        hidden_layer_sizes: Sequence[int] | int = (8,),
        alpha: float = 10.0,
        solver: str = "lm",
        max_iter: int | None = None,
        tol: float | None = None,
        learning_rate: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.tree = tree
        self.model = model
        self.parameter = parameter
        self.relatives = relatives
        self.hidden_layer_sizes = hidden_layer_sizes
        self.alpha = alpha
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _fit_function(self, X: Floats, y: Floats, design: Design, covariance: Covariance) -> None:
        hidden = np.atleast_1d(self.hidden_layer_sizes).tolist()
        for size in hidden:
            require_count("Each of hidden_layer_sizes", size)
        require_between("alpha", self.alpha, 0, np.inf)
        self._varying = ~design.constant
        varying = X[:, self._varying]
        self._x_mean, self._x_sd = varying.mean(axis=0), varying.std(axis=0, ddof=1)
        self._y_mean, self._y_sd = float(covariance.mean(y)), float(y.std(ddof=1)) if np.ptp(y) else 0.0
        self._network = Network(varying.shape[1], hidden)
        solve = self._solver(len(y))

        response = (y - self._y_mean) / (self._y_sd or 1.0)
        variance = float((covariance.whiten(response) ** 2).sum()) / (len(y) - 1) if self._y_sd else 1.0
        loss = Loss(self._network, self._standardise(X), response, covariance, variance, self.alpha)
        start = self._network.random_weights(np.random.default_rng(self.random_state))
        start[-1] = 0.0
        self.weights_, self.loss_curve_ = solve(loss, start)
        self.n_iter_ = len(self.loss_curve_) - 1
        if not hidden:
            self.coef_ = np.zeros(X.shape[1])
            self.coef_[self._varying] = self.weights_[:-1] * self._y_sd / self._x_sd
            self.intercept_ = float(self._function(np.zeros((1, X.shape[1])))[0])

    def _solver(self, n: int) -> Callable[[Loss, Floats], Solution]:
        solvers: dict[str, Callable[..., Solution]] = {
            "lm": levenberg_marquardt,
            "gd": partial(gradient_descent, learning_rate=self.learning_rate),
            "lbfgs": lbfgs,
        }
        if self.solver not in solvers:
            raise unknown("Unknown solver", self.solver, solvers)
        if self.max_iter is not None:
            require_count("max_iter", self.max_iter)
        if self.learning_rate is not None:
            require_between("learning_rate", self.learning_rate, 0, np.inf, ends=False)
        size = self._network.size
        if self.solver == "lm" and (size > MAX_LM_WEIGHTS or n * size > MAX_JACOBIAN):
            raise InputError(f"{size:,} weights on {n:,} species are too many for 'lm'. Use solver='lbfgs'.")
        given = {"max_iter": self.max_iter, "tol": self.tol}
        return partial(solvers[self.solver], **{key: value for key, value in given.items() if value is not None})

    def _standardise(self, X: Floats) -> Floats:
        return np.ascontiguousarray((X[:, self._varying] - self._x_mean) / self._x_sd)

    def _function(self, X: Floats) -> Floats:
        return self._y_mean + self._y_sd * self._network.forward(self.weights_, self._standardise(X))[0]
