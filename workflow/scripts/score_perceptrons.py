from phylolearn.analyses.analysis import Data
from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result
from phylolearn.learn.classification import score_perceptrons
from phylolearn.study.terms import two_classes, without

with job(snakemake):
    data, params = Data.read(snakemake.input), snakemake.params
    classes = two_classes(read_result(snakemake.input.species, "species"), params.classes)
    X = without(data.X, params.classes["target"]).loc[classes.index]
    scores = score_perceptrons(
        data.tree, X, classes, snakemake.wildcards.scheme, params.steps, params.folds, params.seed
    )
    write_result(scores, snakemake.output.scores)
