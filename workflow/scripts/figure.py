from importlib import import_module

from phylolearn.io.job import job
from phylolearn.io.results import read_results
from phylolearn.plots.labels import Labels
from phylolearn.plots.style import save
from phylolearn.tree.write import stored_tree

with job(snakemake):
    labels = Labels.read(snakemake.input.labels)
    data = {
        name: stored_tree(paths)
        if name.endswith("tree")
        else read_results([paths] if isinstance(paths, str) else paths)
        for name, paths in snakemake.input.items()
        if name not in ("labels", "code")
    }
    figure = import_module(f"phylolearn.plots.{snakemake.params.name}").draw(labels, **data)
    save(figure, labels, snakemake.output.pdf, snakemake.output.png)
