from phylolearn.analyses.analysis import Data
from phylolearn.analyses.inspection import solver_curves
from phylolearn.io.job import job
from phylolearn.io.results import write_result

with job(snakemake):
    curves, ends = solver_curves(Data.read(snakemake.input, snakemake.params.targets), snakemake.params.seed)
    write_result(curves, snakemake.output.curves)
    write_result(ends, snakemake.output.ends)
