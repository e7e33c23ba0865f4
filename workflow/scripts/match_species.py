from phylolearn.io.job import job
from phylolearn.io.results import write_result
from phylolearn.study.candidates import match_species
from phylolearn.tree.write import stored_tree

with job(snakemake):
    candidates, tips = match_species(snakemake.params.study, stored_tree(snakemake.input.trees))
    write_result(candidates, snakemake.output.candidates)
    write_result(tips, snakemake.output.tips)
