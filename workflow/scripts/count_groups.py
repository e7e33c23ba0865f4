from phylolearn.analyses.groups import group_counts, group_sample_sizes
from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result
from phylolearn.tree.write import stored_tree

with job(snakemake):
    species, ranks = read_result(snakemake.input.species, "species"), snakemake.params.ranks
    write_result(group_sample_sizes(stored_tree(snakemake.input.trees), species, ranks), snakemake.output.sizes)
    for rank in ("order", "family"):
        write_result(group_counts(species, ranks, rank), snakemake.output[rank])
