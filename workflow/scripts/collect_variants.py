import pandas as pd

from phylolearn.io.job import job
from phylolearn.io.results import read_result, write_result

with job(snakemake):
    parts = [
        read_result(path).assign(variant=name)
        for name, path in zip(snakemake.params.variants, snakemake.input.coefficients, strict=True)
    ]
    table = pd.concat(parts).query("model == 'lambda'")
    by_target = table.groupby("target", sort=False).ngroup().to_numpy().argsort(kind="stable")
    write_result(table.iloc[by_target].set_index("variant"), snakemake.output.sensitivity)
