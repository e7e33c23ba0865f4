"""How do the methods do where the truth is known?"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from phylolearn.analyses.declaration import Analysis, Figure, Inputs, Output, Table, joined
from phylolearn.io.store import Tables
from phylolearn.study.dataset import Dataset
from phylolearn.study.settings import Study

if TYPE_CHECKING:
    from phylolearn.report.words import Words

TWINS = {"shape": "Tree", "learner": "Learner", "replicates": "Replicates", "ordinary": "Ordinary"}
TWINS |= {"phylogenetic": "Phylogenetic", "difference": "Difference"}


def run(inputs: Inputs) -> Tables:
    from phylolearn.learn import experiments

    settings = inputs.study.replicates, inputs.study.seed
    if inputs.part == "false_positives":
        tree = inputs.dataset.brownian_tree
        return joined(
            {inputs.part: experiments.false_positives(tree, truth, *settings)} for truth in experiments.TRUTHS
        )
    experiment = experiments.network_experiment if inputs.part == "network" else experiments.perceptron_experiment
    return joined({experiment.__name__: experiment(shape, *settings)} for shape in ("balanced", "lopsided"))


def outputs(study: Study) -> Iterator[Output]:
    if "false_positives" in study.experiments:
        caption = (
            "How often each regression finds a slope at p below 0.05 between two unrelated traits simulated on the "
            "study's tree, with exact 95% intervals. The lambda truth is 0.5."
        )
        columns = {"truth": "Truth", "model": "Model", "replicates": "Replicates", "rate": "Rate"}
        yield Figure("false_positives", "False positives", caption)
        yield Table("false_positives", "False positives", caption, columns | {"lower": "Lower", "upper": "Upper"})
    if "perceptrons" in study.experiments:
        caption = (
            "Mean accuracy on 1,000 fresh independent species after ten epochs on 128 simulated related ones, with 95% "
            "intervals. Two Brownian traits and Brownian noise decide the class."
        )
        yield Figure("perceptron_experiment", "Perceptrons against their twins", caption)
        yield Table("perceptron_experiment", "Perceptrons against their twins", caption, TWINS)
    if "network" in study.experiments:
        caption = (
            "Mean error against a nonlinear truth at 1,000 fresh species, after training on 128 simulated related ones "
            "with Brownian traits and noise, with 95% intervals."
        )
        yield Figure("network_experiment", "The network's two losses", caption)
        yield Table("network_experiment", "The network's two losses", caption, TWINS)


def findings(tables: Tables, dataset: Dataset, words: "Words") -> Iterator[str]:
    if "false_positives" in tables:
        rate = tables["false_positives"].set_index(["truth", "model"])["rate"]
        yield (
            f"On this tree, ordinary regression links two unrelated Brownian traits in {rate['BM', 'ordinary']:.0%} of "
            f"simulations, and lambda regression in {rate['BM', 'lambda']:.0%}. If the true lambda is 0.5, Brownian "
            f"regression does so in {rate['lambda', 'BM']:.0%}, and OU in {rate['lambda', 'OU']:.0%}."
        )


ANALYSIS = Analysis(
    "run_experiments",
    80,
    "Experiments",
    lambda study: study.targets and study.experiments,
    run,
    outputs,
    findings,
    keys=("replicates", "seed"),
    parts=lambda study: dict.fromkeys(study.experiments),
    minutes=lambda study, species: (5 + species / 500) * max(study.replicates / 200, 1),
)
