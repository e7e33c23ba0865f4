"""Study files, and the merge that follows them."""

import dense
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from phylolearn import PGLS, InputError, simulate_traits, simulate_tree, write_tree
from phylolearn.study.dependencies import ROOT
from phylolearn.study.further import read_further
from phylolearn.study.project import Project, schema
from running import load, merged

TREE = simulate_tree(30)
BASE = "tree: tree.nwk\ntraits: traits.csv\n"
TRAITS = simulate_traits(TREE, 3).set_axis(["y", "x", "mass"], axis=1).round(6)
TRAITS = TRAITS.assign(mass=(10 ** (TRAITS.mass + 3)).round(), diet=["fruit", "grass", "grass"] * 10, id=range(30))
TRAITS = TRAITS.assign(family=np.repeat(["Aidae", "Bidae"], [25, 5]), vernacular=[f"beast {n}" for n in range(30)])


@pytest.fixture
def study(tmp_path, write):
    write_tree(TREE, tmp_path / "tree.nwk")

    def make(keys, traits=TRAITS):
        traits.to_csv(tmp_path / "traits.csv", index_label="Species")
        return write("mine.yaml", BASE + keys)

    return make


def test_default_predictors_leave_out_labels(study):
    assert list(merged(study("targets: [Y]")).design) == ["x", "mass", "diet = fruit"]


def test_logs_references_and_interactions(study):
    keys = "targets: y\npredictors: [mass]\nlog: [mass]\nreference: {diet: Fruit}\ninteractions: [[mass, diet]]"
    design = merged(study(keys)).design.loc[TRAITS.index]
    log, grass = np.log10(TRAITS.mass), TRAITS.diet == "grass"
    assert list(design) == ["log_mass", "diet = grass", "log_mass × diet = grass"]
    assert_allclose(design.T, [log, grass, log * grass])


def test_every_species_is_kept_or_dropped_with_a_reason(study):
    traits = TRAITS.rename({"t1": "T1", "t12": "tt12"}).assign(y=lambda t: t.y.drop("t3"))
    result = merged(study("targets: [y]\ntaxonomy: {family: family}\nexclude: [bidae, t4]", traits))
    assert result.dropped.reason.to_dict() == {
        "tt12": "not in the tree (nearest tip: t12)",
        "t3": "no value for y",
        **{f"t{n}": "excluded by the study" for n in (4, 26, 27, 28, 29, 30)},
    }
    assert len(result.species) == 22
    assert "t1" in result.species.index


@pytest.mark.parametrize("keys", ["", "log: [mass]", "predictors: [x, diet, Mass]", "classes: {target: diet}"])
def test_mass_means_its_logarithm_and_classes_change_no_regression(study, keys):
    design = merged(study("targets: [y]\nmass: {tables: [{column: mass}]}\n" + keys)).design
    assert list(design) == ["x", "diet = fruit", "log_mass"]


def test_mass_is_not_regressed_on_itself(study):
    result = merged(study("targets: [mass]\nmass: {tables: [{column: mass}]}"))
    assert (list(result.responses), list(result.design)) == (["log_mass"], ["y", "x", "diet = fruit"])


def test_further_species_have_their_masses_logged_and_open_names_read(study, write):
    def read(columns):
        path = study(
            f"targets: [y]\nmass: {{tables: [{{column: mass}}]}}\nfurther: {{path: f.csv, columns: {columns}}}"
        )
        return read_further(load(path), merged(path).species, ["x", "log_mass"])

    write("f.csv", "species,mass,weight\n†Aus prisca,10,1000\nBus sp.,100,1000\nBus sp.,1000,1000\n")
    taxa, terms, _ = read("{}")
    assert taxa.genus.to_dict() == {"†Aus prisca": "Aus", "Bus sp. (line 3)": "Bus", "Bus sp. (line 4)": "Bus"}
    assert terms.to_dict("list") == {"log_mass": [1, 2, 3]}
    assert read("{mass: weight}")[1].log_mass.tolist() == [3, 3, 3]
    with pytest.raises(InputError, match="Are the units the same"):
        read("{log_mass: weight}")


@pytest.mark.parametrize("two", ["2", "2.0", "2,0", "02"])
def test_a_numbered_category_is_the_same_however_it_is_written(study, write, two):
    write("f.csv", f"species;toes\nAus bus;{two}\nAus cus;\n")
    keys = "targets: [y]\npredictors: [toes]\nreference: {toes: 1}\nfurther: f.csv"
    path = study(keys, TRAITS.assign(toes=["1,0", "2,0", "2,5"] * 10))
    _, terms, _ = read_further(load(path), merged(path).species, ["toes"])
    assert terms.loc["Aus bus"].to_dict() == {"toes = 2": 1, "toes = 2.5": 0}
    assert terms.loc["Aus cus"].isna().all()


def test_mass_policies(study):
    traits, known = TRAITS.assign(mass=TRAITS.mass.drop("t5")), np.log10(TRAITS.mass.drop("t5"))

    def species(policy, target="y"):
        keys = f"targets: [{target}]\nmass: {{tables: [{{column: mass}}], missing: {policy}}}"
        return merged(study(keys, traits)).species

    assert species("mean").log_mass["t5"] == pytest.approx(known.mean())
    assert "t5" not in species("drop").index
    assert "t5" not in species("phylogenetic", "log_mass").index
    fit = PGLS(TREE).fit(known.to_frame()[[]], known)
    C = dense.covariance(TREE, known.index, "lambda", fit.parameter_, ["t5"])
    expected = fit.intercept_ + C[-1, :-1] @ np.linalg.solve(C[:-1, :-1], known - fit.intercept_)
    imputed = species("phylogenetic").query("mass_imputed").log_mass
    assert imputed.to_dict() == {"t5": pytest.approx(expected)}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("targest: [y]", "unknown key 'targest'. Did you mean 'targets'"),
        ("targets: [y]\nmass: {tables: [{colum: mass}]}", "mass.tables.0.*Did you mean 'column'"),
        ("targets: [y]\nlearners: [neighbours]", "Did you mean 'neighbors'"),
        ("targets: [y]\npredictors: [deit]", "column 'deit'. Did you mean 'diet'"),
        ("targets: [y]\ntaxonomy: {family: famly}", "Did you mean 'family'"),
        ("targets: [y]\ntargets: [x]", "line 4: 'targets' is given twice"),
        ("targets: [y]\nlabels: {deit: Diet}", "`labels` names no column: 'deit'"),
        ("targets: [y]\nfolds: many", "in `folds`, 'many' does not fit"),
        ("targets: [y]\nfurther: trait.csv", "no file .*trait.csv'. Did you mean .*traits.csv"),
        ("targets: [y]\nclimate: {source: worldclim_2_1}", "geography needs"),
        ("targets: [y]\nvariants: {a: {tree: {nmae: b}}}", "variant a: in `tree`, unknown key 'nmae'"),
    ],
)
def test_faults_are_found_before_any_job(study, keys, message):
    with pytest.raises(InputError, match=message):
        load(study(keys))


@pytest.mark.parametrize(
    ("keys", "traits", "message"),
    [
        ("", TRAITS.rename(lambda name: name + "x"), "Only 0 of 30 .* 30 not in the tree, such as t10x"),
        ("", pd.concat([TRAITS, TRAITS[2:3].rename(str.upper)]), "lines 4 and 32: t3 is there twice"),
        ("", TRAITS.assign(twice=2 * TRAITS.x), "twice follows from x"),
        ("", TRAITS.assign(fahrenheit=32 + 1.8 * TRAITS.y), "target y follows exactly"),
        ("predictors: [x, one]", TRAITS.assign(one=1), "The same for all 30 species.*: one"),
        ("predictors: [x, y]", TRAITS, "y is both"),
        ("log: [x]", TRAITS, "logarithm of x"),
        ("exclude: [t1000]", TRAITS, "Did you mean 'T10'"),
        ("reference: {diet: gras}", TRAITS, "Did you mean 'grass'"),
        ("classes: {target: y, above: 99}", TRAITS, "one class"),
    ],
)
def test_unusable_data_stop_the_merge(study, keys, traits, message):
    with pytest.raises(InputError, match=message):
        merged(study(f"targets: [y]\n{keys}", traits))


def test_a_built_in_name_is_refused(write):
    with pytest.raises(InputError, match="name of a built-in study"):
        load(write("thesis.yaml", BASE))


def test_a_variant_shares_the_steps_that_it_leaves_alone():
    project = Project({"study": None, "mirror": None, "sources": None})
    variant = "thesis/variants/lower_dates"
    assert project.studies[variant]["tree"] == project.studies["thesis"]["tree"] | {"name": "mammalST_MSW05_lowerDates"}
    assert [project.owner(variant, key) for key in ("tree", "traits")] == [variant, "thesis"]


def test_every_key_is_documented():
    def keys(rule):
        for name, inner in rule.get("properties", {}).items():
            yield name
            yield from keys(inner)
            yield from keys(inner.get("items", {}))

    manual = (ROOT / "config/README.md").read_text()
    assert [key for key in keys(schema("study")) if f"`{key}`" not in manual] == []
