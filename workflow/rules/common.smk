# Loads and checks the studies, and gives the rules their shared names and helpers.

import hashlib
import math
import os
import re
import sys
import time
from pathlib import Path

from phylolearn import dependencies
from phylolearn.study.project import VARIANT, Project
from phylolearn.io.yaml_file import read_yaml
from phylolearn.study.study import RESOURCES, inputs
from phylolearn.study.dependencies import ROOT
from phylolearn.errors import InputError
from phylolearn.io.job import FAILED

ENV = str(ROOT / "envs/conda.yaml")
STARTED = time.time()
os.environ.setdefault("PHYLOLEARN_CACHE", os.path.abspath(f"{RESOURCES}/kernels"))

try:
    PROJECT = Project(config)
    if config["study"] and workflow.is_main_process and "front_page" not in config:
        from phylolearn.study.preflight import check_columns

        check_columns(*(PROJECT.studies[name] for name in (PROJECT.default, *PROJECT.variants(PROJECT.default))))
except (InputError, OSError) as error:
    print(f"{FAILED}{error}", file=sys.stderr, flush=True)
    os._exit(1)  # Snakemake would bury the message under a traceback

STUDIES = PROJECT.studies


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),
    target=r"[\w-]+",
    learner=r"[a-z_]+",


onerror:
    for path in Path().glob("results/**/logs/**/*.log"):
        if path.stat().st_mtime >= STARTED - 1:
            for line in path.read_text(errors="replace").splitlines():
                if line.startswith(FAILED):
                    print(line, file=sys.stderr)


def code(script, *modules):
    """A script and the package code that it runs, as inputs."""
    modules = (dependencies.PACKAGE / f"{module}.py" for module in modules)
    return dependencies.code(ROOT / f"workflow/scripts/{script}.py", *modules)


def passed_on(wildcards):
    """The settings that a second Snakemake needs in order to know this study."""
    keys = ["sources"] if wildcards.study in PROJECT.built_in else ["sources", "study"]
    return [f"{key}={os.path.abspath(os.path.expanduser(config[key]))}" for key in keys if config[key]]


def setting(key):
    return lambda wildcards: STUDIES[wildcards.study].get(key)


def settings(*keys):
    return lambda wildcards: PROJECT.settings(wildcards.study, *keys)


def steps_for(learner):
    return lambda wildcards: STUDIES[wildcards.study]["preprocessing"].get(learner or wildcards.learner)


def files(*keys):
    """The user's or downloaded files under some keys of the study."""
    return lambda wildcards: sorted({spec["path"] for spec in inputs(STUDIES[wildcards.study], *keys)})


def stamp(*keys):
    return lambda wildcards: dependencies.stamp(inputs(STUDIES[wildcards.study], *keys))


def shared(pattern, keys, needs="tree"):
    """An earlier step's file: the base study's, unless a variant changes one of the keys behind it."""
    return lambda wildcards: (
        expand(pattern, study=PROJECT.owner(wildcards.study, *keys))[0] if needs in STUDIES[wildcards.study] else []
    )


def grows(base, per_mb, most_mb=math.inf, per_replicate=False):
    """A resource that grows with the job's input files, up to `most_mb` of them, and doubles on each retry."""

    def amount(wildcards, input, attempt):
        repeats = max(STUDIES[wildcards.study]["replicates"] / 200, 1) if per_replicate else 1
        size_mb = sum(os.path.getsize(path) for path in input if os.path.exists(path)) / 1e6
        return math.ceil((base + per_mb * min(size_mb, most_mb)) * repeats * 2 ** (attempt - 1))

    return amount


def quadratic_minutes(wildcards, input, attempt):
    """Algorithm 8's time grows with the square of the species."""
    species = Path(input.design).read_bytes().count(b"\n") if os.path.exists(input.design) else 0
    return math.ceil((5 + STUDIES[wildcards.study]["folds"] * species**2 / 1e7) * 2 ** (attempt - 1))
