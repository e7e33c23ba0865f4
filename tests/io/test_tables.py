"""Tables as people save them."""

import gzip
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phylolearn import InputError
from phylolearn.io import table as table_module
from phylolearn.io.results import protect, write_result
from phylolearn.io.specs import SpeciesTable
from phylolearn.io.store import load, store
from phylolearn.io.table import Table

CLEAN = "species,mass,diet\nAus bus,1234.5,fruit\nCus dus,,fruit\nÉus fus,-0.25,leaves\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = [["Aus bus", "Cus dus", "Éus fus"], [1234.5, 0, -0.25], ["fruit", "fruit", "leaves"]]


def read(path, **keys):
    table = Table(SpeciesTable(path=str(path), **keys), ["mass"])
    columns = table.species()[1], table.values("mass").fillna(0), table.values("diet")
    return [column.tolist() for column in columns]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS.replace("1234", "1.234"),
        CLEAN.replace(",", "\t"),
        SEMICOLONS.replace(";", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n,,\n\n"),
        "Table 1, with masses,\nCollected in 2020\n\n" + CLEAN,
        CLEAN.replace(",", " , ").replace("Aus bus", "Aus\u00a0 bus"),
        CLEAN.replace("species,mass,diet", "SPECIES,Mass,Diet").replace(",,fruit", ",,Fruit"),
        CLEAN.replace(",,", ",NA,").replace("-0.25", "−2.5e-1"),
        CLEAN.replace(",,", ",-999.00,").replace("1234.5", '"1,234.5"'),
        CLEAN.replace("\n", ",\n").replace("species", ""),
        '"mass" "diet"\n"Aus bus" 1234.5 "fruit"\n"Cus dus" NA "fruit"\n"Éus fus" -0.25 "leaves"\n',
        CLEAN.replace("Cus", "species,mass,diet\nCus"),
        '"mass"\t"diet"\n"Aus bus"\t1234.5\t"fruit"\n"Cus dus"\tNA\t"fruit"\n"Éus fus"\t-0.25\t"leaves"\n',
        CLEAN.replace(",", "\t").replace("\n", '\t"unclosed\n'),
    ],
)
def test_saved_forms_give_the_clean_result(write, text):
    assert read(write("t.csv", text)) == EXPECTED


def test_xlsx_with_a_title_and_other_sheets(write):
    path, data = write("t.xlsx", ""), pd.read_csv(write("t.csv", CLEAN))
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Masses are in grams"]}).to_excel(book, sheet_name="Notes")
        data.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
        book.sheets["Data"]["A1"] = "Table 1"
    assert read(path) == EXPECTED
    with pd.ExcelWriter(path, mode="a") as book:
        data.assign(mass=1).to_excel(book, sheet_name="Old")
    with pytest.raises(InputError, match="'Data' and 'Old' both fit"):
        read(path)
    assert read(path, sheet="data") == EXPECTED


def test_keys_settle_what_a_file_cannot(write):
    assert read(write("t.csv", CLEAN.encode("cp1252")), encoding="cp1252") == EXPECTED
    unclear = write("t.tsv", "species\tmass\tdiet\na\t1,234\tNA\n")
    assert read(unclear, decimal=",", na=[])[1:] == [[1.234], ["NA"]]
    assert read(unclear, decimal=".")[1] == [1234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.encode("cp1252"), "t.csv is not utf-8 text"),
        (CLEAN.replace("-0.25", "12 kg"), "t.csv, line 4, column mass: '12 kg' is not a number"),
        (CLEAN.replace("-0.25", '"0,25"'), "line 4, column mass: '0,25' is not a number"),
        ("species\tmass\tdiet\na\t2\tx\nb\t1,234\tx\n", "line 3, column mass: '1,234' may hold decimals or thousands"),
        ("species;mass;diet\na;1.234;x\n", "line 2, column mass: '1.234' may hold"),
        (CLEAN.replace("1234.5", "1234,5"), "line 2: 4 cells, but the header has 3"),
        ("species,mass,diet\na,1,5,x\nb,2,5,x\n", "line 2: more cells than the header"),
        (CLEAN.replace(",,", ","), "line 3: 2 cells"),
        (CLEAN.replace("Cus", '"Cus'), "line 3: a quotation mark is not closed"),
        (CLEAN.replace("diet", "mass"), "2 columns named 'mass'"),
        (CLEAN.replace("mass", "masses"), "no column 'mass'. Did you mean 'masses'"),
        ("species,mass,diet\n", "no rows"),
        ("species,mass,diet\na,320,x\nb,1.100,x\n", "'1.100' may hold decimals or thousands"),
        ("species,mass,diet\na,320,x\nb,1.125,x\n", "'1.125' may hold decimals or thousands"),
        ("species;mass;diet\na;320;x\nb;1,100;x\n", "'1,100' may hold decimals or thousands"),
        ("species,mass,diet\na,3,x\nb,5,x\nc,-99,x\n", "line 4, column mass: -99 looks like a code"),
        ("species,mass,diet\na,3,x\nb,5,x\nc,9999,x\n", "9999 looks like a code"),
        ("species,mass,diet\na,3 g,x\nb,5 g,x\nc,2 kg,x\n", "line 2, column mass: '3 g'"),
        ("species,mass,diet\na,3,NA\nb,5,SA\nc,4,AF\n", "NA may be missing, or a code"),
        ("species,mass,diet\na,3,M\nb,5,m\nc,4,F\n", "letter_case"),
    ],
)
def test_faults_name_file_line_and_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("t.csv", text))


def test_categories_may_start_like_numbers_but_units_do_not_make_categories(write):
    assert read(write("t.csv", "species,mass,diet\na,<10 g,x\nb,10-30 g,x\n"))[1] == ["<10 g", "10-30 g"]
    with pytest.raises(InputError, match="'10 g' is not a number"):
        read(write("t.csv", "species,mass,diet\na,10 g,x\nb,2.5 g,x\n"))


@pytest.mark.parametrize(
    ("cells", "keys", "levels"),
    [
        ("AA Aa aa", {}, "AA Aa aa"),
        ("AABB AaBb aabb", {}, "AABB AaBb aabb"),
        ("Forest forest forest", {}, "forest forest forest"),
        ("yes No no no", {}, "yes no no no"),
        ("M m m", {"letter_case": "ignore"}, "m m m"),
        ("M m m", {"letter_case": "keep"}, "M m m"),
        ("+ - +", {}, "+ - +"),
        ("1st 2nd 1st 3rd 2nd 1st", {}, "1st 2nd 1st 3rd 2nd 1st"),
    ],
)
def test_levels(write, cells, keys, levels):
    text = "species,mass,diet\n" + "".join(f"a,1,{cell}\n" for cell in cells.split())
    assert read(write("t.csv", text), **keys)[2] == levels.split()


@pytest.mark.parametrize("code", [-999, -999.0, "-999.00", "-999,0"])
def test_a_missing_code_is_a_number_however_it_is_written(write, code):
    assert read(write("t.csv", CLEAN.replace(",,", ",-999.0,")), na=[code]) == EXPECTED


def test_nines_among_their_like_and_rounded_decimals_are_data(write):
    assert read(write("t.csv", "species,mass,diet\na,99,x\nb,80,x\nc,120,x\n"))[1] == [99, 80, 120]
    assert read(write("t.csv", "species,mass,diet\na,2,x\nb,1.125,x\n"))[1] == [2, 1.125]


def test_headings_that_differ_in_case_are_told_apart(write):
    table = Table(SpeciesTable(path=str(write("t.csv", "species,N,n\na,1.5,3\n"))))
    assert (table.numbers("N").item(), table.numbers("n").item()) == (1.5, 3)


def test_compressed_tables_and_stray_quotes(write, tmp_path):
    assert read(write("t.csv.gz", gzip.compress(CLEAN.encode()))) == EXPECTED
    stray = "a\tspecies\tmass\tdiet\tb\n" + "".join(
        f'"x, y\t{row}\tz"\n' for row in CLEAN.replace(",", "\t").splitlines()[1:]
    )
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("meta.xml", "")
        archive.writestr("occurrence.txt", stray)
    assert read(tmp_path / "t.zip") == EXPECTED


def test_a_table_past_the_limit_is_refused_before_it_is_held(write, monkeypatch):
    monkeypatch.setattr(table_module, "MAX_CELLS", 299_000)
    path = write("t.csv", "species,mass,diet\n" + "Aus bus,12.5,fruit\n" * 100_000)
    tracemalloc.start()
    with pytest.raises(InputError, match="limit of 299,000 cells"):
        read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


@given(st.text("'=+-@a1", max_size=4))
def test_no_text_is_a_formula(text):
    assert len(text) < 2 or protect(text)[0] not in "=+-@"
    assert protect(text).endswith(text)


def test_working_files_keep_their_types_whatever_the_names(tmp_path):
    columns = {"group": [-1.5, np.nan, 2], "term": [1, 2, 3], "=x": ["NA", "=1+1", None], "flag": [True, False, True]}
    table = pd.DataFrame(columns, pd.Index(["007", "@a", "None"], name="species"))
    table["level"] = pd.Categorical(["2", "10", "2"])
    store(tmp_path / "t.npz", {"t": table}, {"a": 1})
    tables, facts = load(tmp_path / "t.npz")
    pd.testing.assert_frame_equal(tables["t"], table)
    write_result(table, tmp_path / "t.tsv")
    assert facts == {"a": 1}
    assert "\t'=1+1" in (tmp_path / "t.tsv").read_text()
