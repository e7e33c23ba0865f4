from phylolearn.analyses.analysis import Data
from phylolearn.analyses.regressions import screen, signals
from phylolearn.io.job import job
from phylolearn.io.results import write_result
from phylolearn.tree.write import stored_trees

with job(snakemake):
    data = Data.read(snakemake.input)
    associations, fits = screen(stored_trees(snakemake.input.trees), data.X, data.Y)
    write_result(associations, snakemake.output.associations)
    write_result(fits, snakemake.output.fits)
    write_result(signals(data, snakemake.params.seed), snakemake.output.signal)
