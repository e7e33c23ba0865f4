from phylolearn.io.job import job
from phylolearn.io.results import read_results, write_result
from phylolearn.learn.comparison import compare
from phylolearn.tree.write import stored_tree

with job(snakemake):
    write_result(
        compare(stored_tree(snakemake.input.trees), read_results(snakemake.input.predictions), snakemake.params.seed),
        snakemake.output.comparison,
    )
