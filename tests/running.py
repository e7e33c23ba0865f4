"""Running the workflow, and its data steps alone, from tests."""

import subprocess
import sys

from phylolearn.geo.climate import species_climate
from phylolearn.io.results import read_result
from phylolearn.study.candidates import match_species
from phylolearn.study.merge import merge
from phylolearn.study.preflight import check_columns
from phylolearn.study.project import Project
from phylolearn.study.trees import study_trees


def snakemake(folder, *arguments, fails=False):
    """What the `phylolearn` command prints when run in a folder."""
    command = [sys.executable, "-c", "from phylolearn.cli import main; main()", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert bool(done.returncode) == fails, done.stdout[-4000:]
    return done.stdout


def planned(folder, *arguments):
    """The rules that a run would execute."""
    lines = snakemake(folder, "-n", *arguments).splitlines()
    return {line.split()[1].rstrip(":") for line in lines if line.startswith(("rule ", "localrule "))}


def load(path):
    project = Project({"study": str(path), "mirror": None, "sources": None})
    check_columns(project.studies[project.default])
    return project.studies[project.default]


def merged(path):
    study = load(path)
    trees = study_trees(study["tree"])
    candidates, _ = match_species(study, trees[0])
    climate = None
    if "climate" in study:
        climate, _ = species_climate(study, candidates.index[candidates.reason.isna()], path.parent / "presence")
    return merge(study, trees, candidates, climate)


def table(results, name, index=None):
    return read_result(results / "tables" / f"{name}.tsv", index)
