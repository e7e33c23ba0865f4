"""Machine learning across species. Public names load on first use, so a job pays only for what it needs."""

from importlib import import_module
from typing import Any

_MODULES = {
    "InputError": "errors",
    "Tree": "tree.tree",
    "read_tree": "tree.read",
    "read_trees": "tree.read",
    "write_tree": "tree.write",
    "simulate_tree": "tree.simulate",
    "effective_sample_size": "stats.ess",
    "phylogenetic_signal": "stats.signal",
    "simulate_traits": "stats.simulate",
    "PGLS": "learn.pgls",
    "PhyloElasticNet": "learn.elastic_net",
    "PhyloTreeRegressor": "learn.regression_tree",
    "PhyloKNeighborsRegressor": "learn.neighbors",
    "PhyloMLPRegressor": "learn.mlp",
    "ESSPocketPerceptron": "learn.perceptron",
    "ESSGuidedPerceptron": "learn.perceptron",
    "PhyloPCA": "learn.pca",
    "ProcessPCA": "learn.pca",
    "MapMinMax": "learn.scalers",
    "MapStd": "learn.scalers",
    "SelfOrganizingMap": "learn.som",
    "CladeKFold": "learn.folds",
    "ess_accuracy": "learn.metrics",
    "ess_scorer": "learn.metrics",
    "weighted_accuracy": "learn.metrics",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'phylolearn' has no attribute {name!r}")
    return getattr(import_module(f"phylolearn.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
