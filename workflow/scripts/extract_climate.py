from phylolearn.geo.climate import species_climate
from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result

with job(snakemake):
    candidates = read_result(snakemake.input.candidates, "species")
    climate, counts = species_climate(
        snakemake.params.study, candidates.index[candidates["reason"].isna()], snakemake.output.presence
    )
    write_result(climate, snakemake.output.climate)
    write_result(counts, snakemake.output.counts)
