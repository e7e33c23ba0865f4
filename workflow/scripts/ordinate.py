from phylolearn.analyses.analysis import Data
from phylolearn.analyses.ordination import principal_components, self_organizing_map
from phylolearn.io.job import job
from phylolearn.io.results import write_result

with job(snakemake):
    data = Data.read(snakemake.input, snakemake.params.targets)
    loadings, scores = principal_components(data)
    write_result(loadings, snakemake.output.loadings)
    write_result(scores, snakemake.output.scores)
    codes, units = self_organizing_map(data, snakemake.params.seed)
    write_result(codes, snakemake.output.codes)
    write_result(units, snakemake.output.units)
