"""Does correction matter? Every term of every response, under every model of evolution."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, get_args

import pandas as pd

import phylolearn as pl
from phylolearn.analyses.declaration import Analysis, Figure, Inputs, Output, Table, joined, labelled
from phylolearn.analyses.fit_tables import TESTS, glossary, target_fit, term_tests
from phylolearn.errors import counted, listing
from phylolearn.io.store import Tables
from phylolearn.study.dataset import Dataset
from phylolearn.study.settings import Evolution, Study

if TYPE_CHECKING:
    from phylolearn.report.words import Words

LEVEL, CLEAR_AIC = 0.05, 2
OUTCOMES = {
    (False, False): "neither",
    (True, False): "ordinary only",
    (False, True): "lambda only",
    (True, True): "survives",
}


def run(inputs: Inputs) -> Tables:
    from phylolearn.stats.inference import false_discovery_rates

    dataset, parts = inputs.dataset, []
    for response in dataset.responses:
        regression = dataset.regression(response)
        for model in ("ordinary", *get_args(Evolution)):
            tables, fit = target_fit(regression, response, model)
            parts.append(
                tables | ({"term_tests": labelled(term_tests(fit), target=response, model=model)} if fit else {})
            )
        parts += [{"glossary": glossary(regression.terms)}] if response in dataset.questions.targets else []
    tables = joined(parts)
    slopes, tests = tables["coefficients"].query("_slope").drop(columns="predictor_sd"), tables["term_tests"]
    for table in (slopes, tests):
        rates = table.groupby("model")["p_value"].transform(false_discovery_rates)
        table.insert(table.columns.get_loc("n_species"), "q_value", rates)
    found = (tests["q_value"] <= LEVEL).groupby(tests["model"], sort=False).agg(count="sum", tested="size")
    return {
        "associations": slopes,
        "term_tests": tests,
        "model_choice": tables["fits"],
        "outcomes": outcomes(tests),
        "found": found.reset_index(),
        "signal": _signals(dataset, inputs.study.seed),
        "glossary": tables["glossary"],
    }


def outcomes(tests: pd.DataFrame) -> pd.DataFrame:
    """For each response and term, what correction does to it, and the `sign` of the slope that was found."""
    ordinary, corrected = (
        tests[tests["model"] == name].set_index(["target", "term"]) for name in ("ordinary", "lambda")
    )
    before, after = ordinary["q_value"] <= LEVEL, corrected["q_value"] <= LEVEL
    outcome = pd.Series([OUTCOMES[pair] for pair in zip(before, after, strict=True)], before.index)
    outcome[before & after & (ordinary["_sign"] * corrected["_sign"] < 0)] = "reversed"
    return pd.DataFrame({"outcome": outcome, "sign": corrected["_sign"].where(after, ordinary["_sign"])}).reset_index()


def _signals(dataset: Dataset, seed: int) -> pd.DataFrame:
    terms, design = dataset.predictors()
    traits = [(name, dataset.table[dataset.questions.targets.get(name, name)].dropna()) for name in dataset.responses]
    traits += [(column.name, design[column.name]) for column in terms.columns if column.is_trait]
    rows = [
        {
            "variable": name,
            **asdict(pl.phylogenetic_signal(dataset.brownian_tree, y, random_state=seed)),
            "n_species": len(y),
        }
        for name, y in traits
    ]
    return pd.DataFrame(rows).rename(columns={"lambda_": "lambda"})


def outputs(study: Study) -> Iterator[Output]:
    yield Figure(
        "associations",
        "Associations",
        "Terms found at a false-discovery rate of 5% by ordinary regression, by lambda regression, or by both. A "
        "category or an interaction is tested as a whole. One that both find survives, or is reversed if its slope "
        "changes sign; lambda's sign is shown. Below, the number found under each model of evolution.",
        ("outcomes", "found"),
    )
    yield Table(
        "term_tests",
        "Tests of terms",
        "Each term as a whole, given the terms that do not contain it, so that no reference level "
        "matters. The q-values "
        "control the false-discovery rate within a model. If a target is a climate statistic, all of "
        "them are screened.",
        {"model": "Model", **TESTS, "q_value": "q", "n_species": "n"},
    )
    yield Table(
        "associations",
        "Associations",
        "Every coefficient under every model of evolution, with q-values over all coefficients within a model. A level "
        "is compared with its reference; for a category as a whole, see the tests of terms.",
        {"model": "Model", "term": "Term", "estimate": "Estimate", "std_error": "SE", "p_value": "p", "q_value": "q"}
        | {"n_species": "n"},
    )
    yield Table(
        "model_choice",
        "Models of evolution",
        "The fit of each model of evolution to each screened response. The lowest AIC is best.",
        {"model": "Model", "n_species": "n", "parameter": "Parameter", "on_bound": "On a bound", "aic": "AIC"}
        | {"r_squared": "R²", "note": "Note"},
    )
    yield Table(
        "signal",
        "Phylogenetic signal",
        "Blomberg's K with a test of 999 permutations, and Pagel's lambda with a likelihood-ratio test against 0, for "
        "the responses and the numeric predictors.",
        {
            "variable": "Variable",
            "n_species": "n",
            "K": "K",
            "K_p_value": "p",
            "lambda": "Lambda",
            "lambda_p_value": "p",
        },
    )


def findings(tables: Tables, dataset: Dataset, words: "Words") -> Iterator[str]:
    tests, choice, links = tables["term_tests"], tables["model_choice"], tables["outcomes"]
    for target in dataset.questions.targets:
        own = tests[(tests["target"] == target) & (tests["model"] == "lambda")]
        slopes = tables["associations"].query("target == @target and model == 'lambda'")
        yield (
            f"{words(target)}, under lambda ({own['n_species'].iloc[0]:,} species): "
            f"{words.terms(own, slopes.set_index('term'))}"
        )

    aic = choice.pivot(index="target", columns="model", values="aic").loc[list(dataset.questions.targets)]
    better = int((aic["ordinary"] - aic["lambda"] > CLEAR_AIC).sum())
    counts, found = links["outcome"].value_counts(), tables["found"].set_index("model")["count"]
    changed = counts.index.isin(["ordinary only", "lambda only", "reversed"]).any()
    if better:
        verdict = "matters" if changed else "improves the fit, but changes no conclusion"
    else:
        verdict = "changes some conclusions, but does not improve the fit" if changed else "makes no clear difference"
    text = (
        f"Phylogenetic correction {verdict} here. Lambda regression fits better than ordinary regression (by over "
        f"{CLEAR_AIC} AIC) for {better} of {counted(len(aic), 'target')}. At a false-discovery rate of {LEVEL:.0%}, "
        f"ordinary regression finds {found['ordinary']} of {counted(len(links), 'link')} between a "
        "term and a response. "
        f"Under lambda, the number that survive is {counts.get('survives', 0)}, with {counts.get('reversed', 0)} "
        f"reversed and {counts.get('lambda only', 0)} new."
    )
    survivors = links.loc[links["outcome"] == "survives", "term"].value_counts()
    if len(survivors) > 1 and survivors.iloc[0] > survivors.iloc[1]:
        text += f" Of the survivors, {survivors.iloc[0]} are with {words(survivors.index[0])}."
    yield text

    others = tables["found"].set_index("model").drop(["ordinary", "lambda"])
    unfitted = choice[choice["aic"].isna()]
    if (others["count"] != found["lambda"]).any():
        each = ", ".join(
            f"{words.method(str(name))} {count}" + ("" if tested == len(links) else f" of {tested}")
            for name, count, tested in others.itertuples()
        )
        text = f"The other models of evolution find: {each}."
        whole = choice[~choice["target"].isin(unfitted["target"])]
        wins = whole.loc[whole.groupby("target")["aic"].idxmin(), "model"].value_counts()
        best = ", ".join(f"{words.method(str(name))} for {count}" for name, count in wins.head(2).items())
        yield f"{text} By AIC the best model is {best} of {counted(wins.sum(), 'response')}." if best else text
    if len(unfitted):
        yield (
            f"One close pair of tips would decide some fits of {listing(map(words, unfitted['target'].unique()))}, so "
            f"these are left out: {', '.join(map(words.method, unfitted['model'].unique()))}."
        )


ANALYSIS = Analysis(
    "screen_associations",
    30,
    "Does correction matter?",
    lambda study: study.targets,
    run,
    outputs,
    findings,
    keys=("seed",),
    minutes=lambda study, species: 5 + species * (study.tree.first or 100) / 2000,
)
