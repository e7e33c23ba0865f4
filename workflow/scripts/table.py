from pathlib import Path

from phylolearn.io.job import job
from phylolearn.plots.labels import Labels
from phylolearn.report.tables import Readable, concatenate

with job(snakemake):
    concatenate(snakemake.input.parts, snakemake.output.tsv)
    table = Readable.read(snakemake.output.tsv, snakemake.params.columns, Labels.read(snakemake.input.labels))
    Path(snakemake.output.tex).write_text(table.latex(), encoding="utf-8")
    Path(snakemake.output.html).write_text(
        table.html(snakemake.params.title, snakemake.params.caption), encoding="utf-8"
    )
