from phylolearn.analyses.analysis import Data
from phylolearn.io.job import job
from phylolearn.io.results import write_result
from phylolearn.learn.cross_validation import cross_validate

with job(snakemake):
    data, params = Data.read(snakemake.input, snakemake.params.targets), snakemake.params
    predictions = cross_validate(
        data.tree, data.X, data.Y.iloc[:, 0], snakemake.wildcards.learner, params.steps, params.folds, params.seed
    )
    write_result(predictions, snakemake.output.predictions)
