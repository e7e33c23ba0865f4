from phylolearn.analyses.analysis import Data
from phylolearn.analyses.inspection import diagnose, lasso_paths, regression_trees
from phylolearn.io.job import job
from phylolearn.io.results import write_result

with job(snakemake):
    data = Data.read(snakemake.input, snakemake.params.targets)
    residuals, profiles = diagnose(data)
    write_result(residuals, snakemake.output.residuals)
    write_result(profiles, snakemake.output.profiles)
    write_result(lasso_paths(data), snakemake.output.lasso)
    write_result(regression_trees(data), snakemake.output.trees)
