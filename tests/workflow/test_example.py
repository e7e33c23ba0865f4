"""The example study, from nothing to its report."""

import os
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from phylolearn import read_tree
from phylolearn.io.results import read_result
from phylolearn.io.yaml_file import read_yaml
from phylolearn.study import example
from phylolearn.study.dependencies import PACKAGE, ROOT, code
from running import planned, snakemake, table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    snakemake(path := tmp_path_factory.mktemp("example"), "example")
    return path


def test_it_recovers_its_truth(folder):
    results = folder / "results/example"
    rows = table(results, "coefficients").query("model == 'lambda'").set_index(["target", "term"])
    truth = {("bio1_mean", "crown_height"): example.CROWN_EFFECT, ("bio12_mean", "log_mass"): example.MASS_EFFECT}
    for key, row in rows.dropna(subset="predictor_sd").iterrows():
        assert abs(row.estimate - truth.get(key, 0)) < 3.3 * row.std_error
    assert (rows.p_value[list(truth)] < 0.01).all()
    assert table(results, "fits").query("model == 'lambda'").parameter.sub(example.LAMBDA).abs().max() < 0.25


def test_the_species_add_up_and_the_tree_has_exactly_them(folder):
    species, dropped = (read_result(folder / f"results/example/data/{name}.tsv") for name in ("species", "dropped"))
    tree = read_tree(folder / "results/example/data/tree.nwk")
    assert len({*species.species, *dropped.species}) == len(species) + len(dropped) == example.STUDIED + 1
    assert (sorted(tree.names), tree.height) == (species.species.tolist(), pytest.approx(1))


def test_it_makes_every_output_and_says_that_they_are_simulated(folder):
    catalogue, results = read_yaml(ROOT / "workflow/report/captions.yaml"), folder / "results/example"
    report = (results / "report.html").read_text()
    for name in catalogue["figures"]:
        with Image.open(results / f"figures/{name}.png") as picture:
            corner = picture.convert("RGB").crop((picture.width - 250, picture.height - 60, *picture.size))
        assert (0xD5, 0x5E, 0x00) in {colour for _, colour in corner.getcolors(20_000)}, name
        assert f"{name}.png" in report
    for name in catalogue["tables"]:
        assert "Simulated data" in (results / f"tables/{name}.tex").read_text()
        assert f"{name}.tsv" in report


def test_a_second_run_does_nothing(folder):
    assert planned(folder, "example") == set()


def test_a_killed_run_resumes_to_the_same_bytes(folder, tmp_path):
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "example"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True) as run:
        while run.poll() is None and not any(tmp_path.glob("results/example/models/predictions/*/*.tsv")):
            time.sleep(0.1)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (tmp_path / "results/example/report.html").exists()
    snakemake(tmp_path, "example", "--unlock")
    snakemake(tmp_path, "example")
    files = [path for part in ("data", "tables", "figures") for path in folder.glob(f"results/example/{part}/*.*")]
    assert len(files) > 80
    assert [
        path.name for path in files if path.read_bytes() != (tmp_path / path.relative_to(folder)).read_bytes()
    ] == []


def test_jobs_depend_on_the_code_that_they_run():
    def depends(script, module):
        return str(PACKAGE / module) in code(ROOT / f"workflow/scripts/{script}.py")

    assert depends("regress", "covariance/pruning_kernel.py")
    assert depends("extract_climate", "data/numerals.py")
    assert depends("extract_climate", "sphere.py")
    assert not depends("regress", "plots/style.py")
    assert not depends("figure", "models/pgls.py")


@pytest.mark.parametrize(
    ("layer", "allowed"),
    [
        ("tree", ""),
        ("covariance", "tree"),
        ("models", "tree covariance"),
        ("evaluation", "tree covariance models"),
        ("data", "tree covariance"),
        ("plots", "tree"),
    ],
)
def test_imports_run_one_way(layer, allowed):
    used = {os.path.basename(os.path.dirname(path)) for path in code(*(PACKAGE / layer).glob("*.py"))}
    assert used <= {"phylolearn", layer, *allowed.split()}
