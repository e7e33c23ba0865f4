from pathlib import Path

from phylolearn.io.job import job
from phylolearn.io.results import read_result
from phylolearn.plots.labels import Labels
from phylolearn.report.findings import findings
from phylolearn.report.front_page import front_page, provenance
from phylolearn.tree.write import stored_tree

with job(snakemake):
    labels = Labels.read(snakemake.input.labels)
    tables = {Path(path).stem: read_result(path) for path in snakemake.input.tables}
    sections = findings(tables, stored_tree(snakemake.input.trees), labels) | provenance(
        snakemake.params.files, snakemake.params.sources
    )
    Path(snakemake.output[0]).write_text(front_page(labels.title, sections), encoding="utf-8")
