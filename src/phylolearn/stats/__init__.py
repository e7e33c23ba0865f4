"""Statistics on species: formulas, regression and its tests, signal, effective sample size. No scikit-learn."""
