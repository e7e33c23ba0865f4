from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result
from phylolearn.study.merge import merge
from phylolearn.tree.write import stored_trees

with job(snakemake):
    climate = read_result(snakemake.input.climate, "species") if snakemake.input.climate else None
    merged = merge(
        snakemake.params.study,
        stored_trees(snakemake.input.trees),
        read_result(snakemake.input.candidates, "species"),
        climate,
    )
    for name, path in snakemake.output.items():
        write_result(getattr(merged, name), path)
