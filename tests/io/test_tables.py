"""Tables as people save them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phylolearn import InputError
from phylolearn.io import table as table_module
from phylolearn.io.results import protect, read_result, restore, write_result
from phylolearn.io.table import Table

CLEAN = "species,mass,diet\nAus bus,1234.5,fruit\nCus dus,,fruit\nÉus fus,-0.25,leaves\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = [["Aus bus", "Cus dus", "Éus fus"], [1234.5, 0, -0.25], ["fruit", "fruit", "leaves"]]


def read(path, **keys):
    table = Table({"path": str(path), **keys}, ["mass"])
    columns = table.text(table.species_column()), table.values("mass").fillna(0), table.values("diet")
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
        (CLEAN.replace("diet", "Mass"), "2 columns named 'mass'"),
        (CLEAN.replace("mass", "masses"), "no column 'mass'. Did you mean 'masses'"),
        ("species,mass,diet\n", "no rows"),
    ],
)
def test_faults_name_file_line_and_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("t.csv", text))


def test_categories_may_start_like_numbers_but_units_do_not_make_categories(write):
    assert read(write("t.csv", "species,mass,diet\na,<10 g,x\nb,10-30 g,x\n"))[1] == ["<10 g", "10-30 g"]
    with pytest.raises(InputError, match="'10 g' is not a number"):
        read(write("t.csv", "species,mass,diet\na,10 g,x\nb,2.5 g,x\n"))


def test_a_table_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(table_module, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="limit of 5 cells"):
        read(write("t.csv", CLEAN))


@given(st.text("'=+-@a1", max_size=4))
def test_no_text_is_a_formula_and_all_comes_back(text):
    assert len(text) < 2 or protect(text)[0] not in "=+-@"
    assert restore(protect(text)) == text


def test_results_come_back_as_written(tmp_path):
    table = pd.DataFrame({"=x": [-1.5, np.nan, 2], "diet": ["NA", "=1+1", 'a "b"']}, ["007", "@a", "None"])
    write_result(table.rename_axis("species"), tmp_path / "t.tsv")
    assert "\t'=1+1" in (tmp_path / "t.tsv").read_text()
    pd.testing.assert_frame_equal(read_result(tmp_path / "t.tsv", "species"), table, check_names=False)
