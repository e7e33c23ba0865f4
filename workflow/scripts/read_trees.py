from phylolearn.io.job import job
from phylolearn.study.trees import study_trees
from phylolearn.tree.write import store_trees

with job(snakemake):
    store_trees(study_trees(snakemake.params.tree), snakemake.output.trees)
