"""A study's findings in sentences whose numbers and verdicts come from its tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from phylolearn.analyses.discoveries import LEVEL, found_by_model, outcomes
from phylolearn.plots.labels import Labels, method, number
from phylolearn.tree.tree import Tree

CLEAR_AIC = 2
Tables = dict[str, pd.DataFrame]


def findings(tables: Tables, tree: Tree, labels: Labels) -> dict[str, list[str]]:
    """Paragraphs under their headings."""
    return {
        "Findings": [
            *["All data of this study are simulated."] * labels.simulated,
            _correction(tables, labels),
            " ".join(_choice_of_model(tables)),
            _prediction(tables["comparison"]),
            *_further(tables, labels),
            "Figures and tables are under Results, on the left: the eye opens one, and the i shows its caption.",
        ],
        "The lowest error for each target": list(_best(tables["comparison"], labels)),
        "The data": list(_data(tables, tree, labels)),
    }


def _correction(tables: Tables, labels: Labels) -> str:
    aic = tables["fits"].pivot(index="target", columns="model", values="aic")
    better = int((aic["ordinary"] - aic["lambda"] > CLEAR_AIC).sum())
    slopes = outcomes(tables["associations"])
    counts = slopes["outcome"].value_counts()
    found = found_by_model(tables["associations"])
    changed = counts[["ordinary only", "lambda only", "reversed"]].any()
    if better:
        verdict = "matters" if changed else "improves the fit, but changes no conclusion"
    else:
        verdict = "changes some conclusions, but does not improve the fit" if changed else "makes no clear difference"
    text = (
        f"Phylogenetic correction {verdict} here. Lambda regression fits better than ordinary regression (by over "
        f"{CLEAR_AIC} AIC) for {better} of {_count(len(aic), 'target')}. At a false-discovery rate of {LEVEL:.0%}, "
        f"ordinary regression finds {found['ordinary']} of {_count(counts.sum(), 'slope')}. Under lambda, the number "
        f"that survive is {counts['survives']}, with {counts['reversed']} reversed and {counts['lambda only']} new."
    )
    survivors = slopes[slopes["outcome"] == "survives"].reset_index()["term"].value_counts()
    if len(survivors) > 1 and survivors.iloc[0] > survivors.iloc[1]:
        text += f" Of the survivors, {survivors.iloc[0]} are slopes on {labels(survivors.index[0])}."
    return text


def _choice_of_model(tables: Tables) -> Iterator[str]:
    found = found_by_model(tables["associations"])
    choice = tables["model_choice"]
    wins = choice.loc[choice.groupby("target")["aic"].idxmin(), "model"].value_counts()
    others = found.drop(["ordinary", "lambda"])
    if (others != found["lambda"]).any():
        yield (
            "The other models of evolution find: "
            + ", ".join(f"{method(str(name))} {count}" for name, count in others.items())
            + ". By AIC the best model is "
            + ", ".join(f"{method(str(name))} for {count}" for name, count in wins.head(2).items())
            + f" of {_count(wins.sum(), 'response')}."
        )
    if "false_positives" in tables:
        rate = tables["false_positives"].set_index(["truth", "model"])["rate"]
        yield (
            f"On this tree, ordinary regression links two unrelated Brownian traits in {rate['BM', 'ordinary']:.0%} "
            f"of simulations, and lambda regression in {rate['BM', 'lambda']:.0%}. If the true lambda is 0.5, "
            f"Brownian regression does so in {rate['lambda', 'BM']:.0%}, and OU in {rate['lambda', 'OU']:.0%}."
        )


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _winners(comparison: pd.DataFrame) -> pd.DataFrame:
    learners = comparison[comparison["learner"] != "baseline"]
    return learners.loc[learners.groupby(["target", "folds"], sort=False)["rmse"].idxmin()]


def _prediction(comparison: pd.DataFrame) -> str:
    sentences = []
    for folds, case in (("random", "a species with known relatives"), ("clades", "a new clade")):
        best = _winners(comparison[comparison["folds"] == folds])
        clear = best[["gain_over_mean_lower", "gain_over_relatives_lower"]].gt(0).all(axis=1).sum()
        sentences.append(
            f"For {case}, the best learner's error is {_range(best['gain_over_mean'])} that of the mean and "
            f"{_range(best['gain_over_relatives'])} that of relatives alone; it clearly beats both for {clear} of "
            f"{_count(len(best), 'target')}."
        )
    errors = comparison[comparison["learner"] != "baseline"].pivot(
        index=["target", "folds", "learner"], columns="form"
    )["rmse"]
    return " ".join(sentences) + (
        " The best is picked on the same folds, which flatters it a little. Without relatives, a phylogenetic learner "
        f"beats its ordinary twin in {(errors['phylogenetic'] < errors['ordinary']).sum()} of {len(errors)} cases."
    )


def _range(gains: pd.Series) -> str:
    low, high = round(gains.min()), round(gains.max())
    if low == high == 0:
        return "about"
    if low < 0 < high:
        return f"between {-low}% above and {high}% below"
    return f"{_span(gains.abs())}% {'below' if low >= 0 else 'above'}"


def _span(values: pd.Series) -> str:
    return " to ".join(map(str, sorted({round(values.min()), round(values.max())})))


def _best(comparison: pd.DataFrame, labels: Labels) -> Iterator[str]:
    for target, rows in _winners(comparison).groupby("target", sort=False):
        parts = [
            f"under {method(row['folds']).lower()} folds, {method(row['learner']).lower()} "
            f"({method(row['form']).lower()}) with RMSE {number(row['rmse'])}"
            for _, row in rows.iterrows()
        ]
        yield f"{labels(str(target))}: {'; '.join(parts)}."


def _further(tables: Tables, labels: Labels) -> Iterator[str]:
    if "further_species" in tables:
        predicted = tables["further_species"].groupby("species")["prediction"].count()
        checks = tables["further_validation"]
        lacking = [
            labels(term) for term in tables["associations"]["term"].unique() if term not in tables["further_design"]
        ]
        text = f"The study predicts {(predicted > 0).sum()} of {len(predicted)} further species"
        text += (
            f", without what their table lacks: {'; '.join(lacking)}. " if lacking else ", from all its predictors. "
        )
        if len(checks):
            text += f"For hidden living species, the 95% prediction intervals cover {_span(100 * checks['coverage'])}%"
            for _, row in checks.dropna(subset="worst_taxon").nsmallest(1, "worst_coverage").iterrows():
                text += f", and as few as {row['worst_coverage']:.0%} in {row['worst_taxon']}"
            text += ". "
        yield text + "The ages of fossils are not used: each is treated as living today."


def _data(tables: Tables, tree: Tree, labels: Labels) -> Iterator[str]:
    species, dropped, size = tables["species"], tables["dropped"], tables["effective_sample_size"].iloc[0]
    reasons = dropped["reason"].str.replace(r" \(nearest .*", "", regex=True).value_counts()
    text = f"{len(species):,} of {len(species) + len(dropped):,} species are used"
    if len(dropped):
        text += "; data/dropped.tsv lists the others (" + ", ".join(f"{n:,} {why}" for why, n in reasons.items()) + ")"
    yield (
        f"{text}. Under Brownian motion they are worth {number(size['mean'])} independent species for a mean, and "
        f"{number(size['regression'])} for a regression."
    )
    terms = tables["associations"]["term"].unique()
    yield f"Predictors: {'; '.join(map(labels, terms))}."
    if "perceptrons" in tables:
        scored = tables["perceptrons"].iloc[0]
        yield (
            f"The perceptrons classify the {scored['n_species']:,} species that have a value for "
            f"{labels(scored['target'])}; {scored['n_rarer_class']:,} are in the rarer class."
        )
    if "mass_imputed" in species and species["mass_imputed"].any():
        yield f"The mass of {species['mass_imputed'].sum()} species is imputed."
    if (n_trees := tables["fits"]["n_trees"].max()) > 1:
        yield f"The regressions are pooled over {n_trees} trees. All else uses the first."
    if np.ptp(tree.depth[tree.tips]) > 0.01 * tree.height:
        yield "The tips are not contemporaneous. Check that the tree is rooted where you mean: it is used as written."
