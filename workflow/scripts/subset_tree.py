from shutil import copyfile

from phylolearn.io.job import job
from phylolearn.io.results import read_result
from phylolearn.tree.write import store_trees, stored_trees, write_tree

with job(snakemake):
    names = read_result(snakemake.input.species)["species"].tolist()
    trees = [tree.prune(names).rescale() for tree in stored_trees(snakemake.input.trees)]
    store_trees(trees, snakemake.output.trees)
    write_tree(trees[0], snakemake.output.newick)
    copyfile(snakemake.input.species, snakemake.output.species)
    copyfile(snakemake.input.dropped, snakemake.output.dropped)
