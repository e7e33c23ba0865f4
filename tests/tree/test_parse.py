"""Reading trees: against DendroPy, and as other programs and people write them."""

import dense
import mutation
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from running import CASES

from phylolearn import InputError, read_tree, read_trees, write_tree
from phylolearn.tree.names import latin, match
from phylolearn.tree.rooting import at_midpoint, at_outgroup

seeds = st.integers(0, 10**6)


@settings(max_examples=150)
@given(seeds)
def test_any_dialect_reads_as_it_was_written(seed):
    text, nested = mutation.random_text(np.random.default_rng(seed))
    assert mutation.ours(text) == [mutation.flat(nested)] == mutation.theirs(text)


def test_a_damaged_tree_is_refused_or_is_what_dendropy_reads():
    outcomes = [mutation.check_damaged(np.random.default_rng(seed)) for seed in range(1500)]
    assert outcomes.count("refused") > 300 and outcomes.count("agreed") > 300


@given(seeds)
def test_written_trees_come_back(tmp_path_factory, seed):
    tree, path = dense.awkward_tree(seed), tmp_path_factory.getbasetemp() / "round.nwk"
    write_tree(tree, path)
    again = read_tree(path)
    assert (again.names, again.parent.tolist(), again.length.tolist()) == (
        tree.names,
        tree.parent.tolist(),
        tree.length.tolist(),
    )


@pytest.mark.parametrize(
    ("name", "tips"),
    [
        ("equals.nwk", "a=x b c d"),
        ("numeric_notaxa.nex", "3 1 2 4"),
        ("numeric_two.nex", "101 102 2 103"),
        ("phylip_count.nwk", "a b c d"),
        ("wrapped.nwk", "a b c d"),
    ],
)
def test_odd_but_plain_files(name, tips):
    tree = read_tree(CASES / "trees" / name)
    assert (tree.names, tree.length.tolist()) == (tips.split(), [0, 1, 1, 1, 0.5, 1.5, 1.5])


def test_numbers_stand_for_taxa_and_lines_cut_at_one_width_are_joined(write):
    nexus = "#NEXUS\nbegin taxa; taxlabels c b a; end;\nbegin trees; tree t = ((3:1,2:1):1,1:2); end;"
    assert read_tree(write("t", nexus)).names == ["a", "b", "c"]
    assert read_tree(write("t", "((Aus_b\nus:1,b:\n1):1,c:\n2);")).names == ["Aus bus", "b", "c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a:1,b:1):1,\nc:2", "line 2, column 4: the tree ends with 1 "),
        ("((a:1,b:1):1,c:2));", "column 18: .*all closed"),
        ("((a:1,b:1):1 (c:1,d:1):1);", "column 14: a comma is missing"),
        ("((a:1 b:1):1,c:2);", "two lengths"),
        ("((a:1,5,b:1,5):1,c:2);", "decimal comma"),
        ("((a:1,b:1x):1,c:2);", "column 9: the branch length '1x'"),
        ("((a:1,b:1_0):1,c:nan);", "'1_0' is not a number"),
        ("((a:1,b:1):1\n2.5,c:2);", "'1 2.5' is not a number"),
        ("((a:1,'b:1):1,c:2);", "column 7: the quotation marks"),
        ("((a:1,b[x:1):1,c:2);", "column 8: this comment is not closed"),
        ("((a:1,b:1);1,c:2);", "not closed"),
        ("((a:1,b:1):1,c:2)\n((a:1,b:1):1,c:2);", "line 2, column 1"),
        ("((Aus\nbus:1,b:1):1,c:2);", "line break"),
        ("#NEXUS\nbegin trees; translate 1 a 2 b, 3 c;\ntree t = ((1:1,2:1):1,3:2);", "line 3.* tip 2 is not in"),
        ("#NEXUS\nbegin trees; translate 1 a, 1 b;\ntree t = (1:1,1:1);", "exactly one name"),
        ("#NEXUS\nbegin trees\ntranslate 1 a, 2 b; tree t = (1:1,2:1);", "line 2.*lacks its semicolon"),
        ("#NEXUS\nbegin trees\ntree t = (a:1,b:1); tree u = (a:2,b:2);", "line 2.*lacks its semicolon"),
        ("#NEXUS\nbegin trees;\ntranlsate 1 a, 2 b; tree t = (1:1,2:1);", "line 3.*misspelt"),
        ("#NEXUS\nbegin trees; translate 1 a, 2 b, 3 c, 4 d; tree t = (((1:1,2:1)3:1):1,4:3);", "a comma is missing"),
        ("#NEXUS\nbegin taxa; dimensions ntax=2; taxlabels a a b; end; begin trees; tree t = (1:1,2:1);", "NTAX"),
        ("((a:1,b:1)'x y:1,'c c':2,d:2);", "column 11: the quotation marks"),
        ("((a:1,b:1)\n c:2,\n d:3);", "a comma is missing"),
    ],
)
def test_a_broken_file_gets_the_place_and_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_tree(write("t", text))


def test_trees_take_the_taxa_that_they_are_linked_to(write):
    taxa = "begin taxa; title 'set one'; taxlabels a b c; end; begin taxa; title two; taxlabels c b a; end;"
    trees = "begin trees; link taxa = set_one; tree t = ((1:1,2:1):1<color = 5, x = 1 >,3:2); end;"
    assert read_tree(write("t", f"#NEXUS\n{taxa}\n{trees}")).names == ["a", "b", "c"]


def test_clustal_s_line_breaks_and_paml_s_end_mark_are_read(write):
    assert len(read_trees(write("t", "(\n(\na:1,\nb:1)\n100:1,\nc:2)\nTRICHOTOMY;\n//end of file"))) == 1


def test_trees_that_are_passed_over_are_not_parsed(write):
    path = write("t", "((broken;\n(a:1,b:1);\n(a:2,b:2);\n(cut short")
    assert [tree.height for tree in read_trees(path, first=2, skip=1)] == [1, 2]


def distances(tree, names):
    shared = dense.brownian(tree, names)
    return shared.diagonal()[:, None] + shared.diagonal() - 2 * shared


def test_an_unrooted_tree_needs_a_root_and_a_dated_polytomy_does_not(write, tmp_path):
    for path in (CASES / "trees/unrooted.nex", write("t", "(a:1,b:1,(c:1.5,d:1.5):1.5):0.0;")):
        with pytest.raises(InputError, match="looks unrooted.*outgroup.*midpoint"):
            read_tree(path)
        assert_allclose(dense.brownian(read_tree(path, root="midpoint"), "abcd").diagonal(), 2)
        assert_allclose(dense.brownian(read_tree(path, root="a"), "abcd")[0], [0.5, 0, 0, 0])
    with pytest.raises(InputError, match="No branch parts"):
        read_tree(path, root=["a", "c"])
    assert read_tree(write("t", "[&U] (a:2,b:2,(c:1,d:1):1);")).height == 2
    (tmp_path / "data").mkdir()
    assert read_tree(write("data/tree.nwk", "(a:0.5,b:1.0,c:0.2);")).height == 1  # as a study of format 1 saved it


@given(seeds)
def test_a_new_root_keeps_all_distances(seed):
    tree = dense.awkward_tree(seed)
    before, middle = distances(tree, tree.names), at_midpoint(tree)
    for rooted in (middle, at_outgroup(tree, tree.names[seed % 25 :][:1])):
        assert_allclose(distances(rooted, tree.names), before, atol=1e-9)
    assert middle.height == pytest.approx(before.max() / 2)


def test_made_up_lengths_and_repairs(write):
    path = write("t", "((a,b),c);")
    assert read_tree(path, lengths="grafen").length.tolist() == [0, 0.5, 0.5, 0.5, 1]
    assert read_tree(path, lengths="equal").length.tolist() == [0, 1, 1, 1, 1]
    with pytest.warns(UserWarning, match="1 negative branch length"):
        tree = read_tree(CASES / "negative-mcc/tree.nex")
    assert_allclose(tree.depth[tree.tips], 10)


@pytest.mark.parametrize(
    ("name", "core"),
    [
        *[
            (f"Aus bus {rest}", "aus bus")
            for rest in ("L.", "(Gray, 1821)", "FAM ORD", "ott123", "de Blainville, 1816")
        ],
        ("Aus_(Parva)_bus", "aus bus"),
        ("Aus bus minor Gray", "aus bus minor"),
        *[(name, name.lower()) for name in ("Aus sp 2", "Aus bus L var minor", "AUS BUS MINOR", "Aus bus x Cus dus")],
    ],
)
def test_only_what_cannot_be_an_epithet_is_set_aside(name, core):
    assert latin(name) == core


def test_a_match_is_one_to_one():
    matches = match(
        ["Aus bus", "Aus bus L.", "Cus dus", "Eus fus"], ["Cus dus 1", "Cus dus 2", "Aus_bus", "Eus fus minor"]
    )
    assert (matches.places, sorted(matches.ambiguous)) == ([2, -1, -1, -1], [1, 2])
