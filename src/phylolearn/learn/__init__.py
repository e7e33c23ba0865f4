"""The scikit-learn estimators, splitters and metrics, and the ways in which they are compared."""
