"""Whole runs by the wall clock on all cores, each rule at two sizes, and extraction at ten times the sites."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from timing import ROOT, SEED, header, regression_data, row

import phylolearn as pl

MIRROR = Path(sys.argv[1])


def run(folder: Path, *targets: str, study: str | None = None) -> float:
    start = time.perf_counter()
    settings = [f"mirror={MIRROR}", *([f"study={study}"] if study else [])]
    subprocess.run(["phylolearn", *targets, "--config", *settings], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def usage(folder: Path, study: str) -> pd.DataFrame:
    """Each rule's costliest job, from the last line of its log."""
    logs, rows = folder / "results" / study / "logs", []
    for path in sorted(logs.rglob("*.log")):
        if match := re.search(r"Used (\S+) s of CPU to start, (\S+) s beyond, and (\S+) MB", path.read_text()):
            parts = path.relative_to(logs).with_suffix("").parts
            name = " ".join(parts[:2] if parts[0] == "show" else parts[:1])
            rows.append((name, *map(float, match.groups())))
    return pd.DataFrame(rows, columns=["rule", "imports", "beyond", "mb"]).groupby("rule").max()


def write_study(folder: Path, size: int) -> str:
    """A study with every rule but the geography's, and ten predictors."""
    shape = pl.simulate_tree(size, random_state=SEED)
    tree = pl.Tree(shape.parent, shape.length, [f"G{tip // 4} s{tip}" for tip in range(size)])
    pl.write_tree(tree, folder / f"{size}.nwk")
    X, y = regression_data(tree)
    table = X.join(y).assign(order=tree.find(X.index) // (size // 5), family=tree.find(X.index) // 40)
    table.to_csv(folder / f"{size}.csv", index_label="species")
    table[::5].to_csv(folder / f"further{size}.csv", index_label="species")
    study = {"tree": f"{size}.nwk", "traits": f"{size}.csv", "targets": ["y"], "taxonomy": {}}
    study |= {"classes": {"target": "y"}, "further": f"further{size}.csv", "variants": {"seed": {"seed": 1}}}
    (folder / f"size{size}.yaml").write_text(yaml.dump(study))
    return f"size{size}"


def denser_sites(folder: Path) -> str:
    sites = (
        pd.read_csv(MIRROR / "data_sites_ref_global.csv", sep="\t")[["land_lon", "land_lat"]]
        .to_numpy()
        .repeat(10, axis=0)
    )
    jittered = (sites + np.random.default_rng(SEED).uniform(-0.2, 0.2, sites.shape)).clip(-180, 180).round(4)
    pd.DataFrame(jittered, columns=["lon", "lat"]).to_csv(folder / "sites.csv", index=False)
    study = yaml.safe_load((ROOT / "config/studies/thesis.yaml").read_text()) | {"sites": "sites.csv"}
    (folder / "dense.yaml").write_text(yaml.dump(study))
    return "dense"


def main() -> None:
    header("Run", "Wall time", "Largest job")
    with tempfile.TemporaryDirectory() as scratch:
        for study in ("example", "bite_force", "mammals", "thesis"):
            (folder := Path(scratch, study)).mkdir()
            row(f"`{study}` from nothing", f"{run(folder, study):.0f} s", f"{usage(folder, study)['mb'].max():.0f} MB")
        for name in ("lizards", "models"):
            (own := Path(scratch, name)).mkdir()
            seconds = run(own, study=str(ROOT / f"docs/tutorial/{name}.yaml"))
            row(f"The tutorial's `{name}.yaml`", f"{seconds:.0f} s", f"{usage(own, name)['mb'].max():.0f} MB")
        row("`thesis`, nothing to do", f"{run(folder, 'thesis'):.1f} s", "")
        figure = "results/thesis/figures/comparison.pdf"
        row("The learners' figures and tables, redrawn", f"{run(folder, figure, '--force'):.1f} s", "")
        row("Those and the report", f"{run(folder, 'thesis', '--forcerun', 'show_cross_validate_of_thesis'):.1f} s", "")

        run(folder, "results/dense/data/species.tsv", study=f"{denser_sites(folder)}.yaml")
        header("CPU beyond the start", "extract_climate", "prepare")
        for study, name in (("thesis", "53,447 sites"), ("dense", "534,470 sites")):
            used = usage(folder, study).loc[["extract_climate", "prepare"]]
            row(name, *(f"{job.beyond:.1f} s, {job.mb:.0f} MB" for job in used.itertuples()))

        studies = [write_study(folder, size) for size in (500, 5000)]
        walls = [run(folder, study=f"{study}.yaml") for study in studies]
        small, large = (usage(folder, study) for study in studies)
        header("Rule's costliest job", "Start", "500 species", "5,000 species", "Memory at 5,000")
        for rule in large.sort_values("beyond", ascending=False).index:
            seconds = (large.imports[rule], small.beyond[rule], large.beyond[rule])
            row(rule, *(f"{value:.1f} s" for value in seconds), f"{large.mb[rule]:.0f} MB")
        row("Whole run, wall time", "", *(f"{wall:.0f} s" for wall in walls), "")


if __name__ == "__main__":
    main()
