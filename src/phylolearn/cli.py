"""The `phylolearn` command: Snakemake on the packaged workflow, in the current folder."""

import os
import sys

from phylolearn import __version__
from phylolearn.study.fingerprint import ROOT

USAGE = """\
phylolearn example                     a simulated study that needs no download
phylolearn thesis                      the thesis study; also: mammals, bite_force
phylolearn thesis --config mirror=DIR  take source files from DIR before trying the network
phylolearn --config study=FILE         your own study

Results go to results/STUDY/; start with report.html. Other arguments are Snakemake's, such as
--dry-run and --workflow-profile slurm. Targets come before --config."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"], ["--version"]):
        print(__version__ if arguments == ["--version"] else USAGE)
        return
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), *arguments])
