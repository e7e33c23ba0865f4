from phylolearn.io.job import job
from phylolearn.io.results import write_result
from phylolearn.learn.experiments import false_positives
from phylolearn.tree.write import stored_tree

with job(snakemake):
    write_result(
        false_positives(
            stored_tree(snakemake.input.trees),
            snakemake.wildcards.truth,
            snakemake.params.replicates,
            snakemake.params.seed,
        ),
        snakemake.output.rates,
    )
