from phylolearn.geo.richness import richness
from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result

with job(snakemake):
    counted = (
        read_result(snakemake.input.climate)
        .dropna(subset="n_sites")["species"]
        .isin(read_result(snakemake.input.species)["species"])
    )
    write_result(richness(snakemake.input.presence, counted), snakemake.output.richness)
