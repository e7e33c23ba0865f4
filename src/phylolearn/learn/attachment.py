"""Predict species that are known only by their traits and their genus or family."""

import numpy as np
import pandas as pd

from phylolearn.covariance.design import Design
from phylolearn.learn.pgls import PGLS
from phylolearn.tree.graft import attachment_node, graft
from phylolearn.tree.tree import Tree

HIDDEN = {"genus": "species", "family": "genus", "root": "family"}  # what is hidden to try each attachment
MOST_HIDDEN_GROUPS = 600
LARGE_TAXON = 30
RANKS = ("genus", "family")


def taxa_of(species: pd.DataFrame) -> pd.DataFrame:
    """Each study species' genus, which is the first word of its name, its family and its order."""
    genus = species.index.str.split().str[0]
    return pd.DataFrame(
        {"genus": genus, "family": species.get("family"), "order": species.get("order")}, species.index, dtype="str"
    )


def attach(tree: Tree, taxa: pd.DataFrame, further: pd.DataFrame) -> tuple[Tree, list[str], list[tuple[str, str]]]:
    """The tree of `taxa` with the further species on it, their tips' names, and where each was attached."""
    keys = {rank: taxa[rank].str.casefold().to_numpy(dtype=object, na_value="") for rank in RANKS}
    names = taxa.index.to_numpy()
    found: dict[tuple[object, ...], tuple[int, str, str]] = {}
    rows = list(zip(*(further[rank].fillna("") for rank in RANKS), strict=True))
    for row in dict.fromkeys(rows):
        found[row] = (0, "root", "")
        for rank, taxon in zip(RANKS, row, strict=True):
            if taxon and (relatives := names[keys[rank] == taxon.casefold()]).size:
                found[row] = (attachment_node(tree, relatives), rank, taxon)
                break
    tips = {f"\0{number}": found[row][0] for number, row in enumerate(rows)}  # no real tip has such a name
    return graft(tree, tips), list(tips), [found[row][1:] for row in rows]


def _predict(
    tree: Tree, taxa: pd.DataFrame, X: pd.DataFrame, Y: pd.DataFrame, further: pd.DataFrame, new: pd.DataFrame
) -> pd.DataFrame:
    """Grafted tips are unobserved, so none affects another's prediction."""
    wider, tips, places = attach(tree, taxa, further)
    X = X.loc[:, Design(X.to_numpy()).kept]
    on_tree = new[X.columns].set_axis(tips)
    bounds = np.vstack([PGLS(wider).fit(X, y).predict_interval(on_tree).to_numpy() for _, y in Y.items()])
    attachment, taxon = np.tile(np.array(places).T, Y.shape[1])
    labels = {"target": Y.columns.repeat(len(new)), "species": np.tile(new.index, Y.shape[1])}
    numbers = dict(zip(("prediction", "lower", "upper"), bounds.T, strict=True))
    return pd.DataFrame(labels | {"attachment": attachment, "attached_to": taxon} | numbers)


def predict_further(
    tree: Tree,
    taxa: pd.DataFrame,
    X: pd.DataFrame,
    Y: pd.DataFrame,
    further: pd.DataFrame,
    new: pd.DataFrame,
    lacking: list[str],
) -> pd.DataFrame:
    """One row a target and further species. One that is `lacking` a predictor gets a note and no prediction."""
    note = pd.Series("", new.index).mask(((new < X.min()) | (new > X.max())).any(axis=1), "beyond the study's traits")
    complete = new.notna().all(axis=1)
    note = note.where(complete, [f"no usable value for {names}" for names in lacking])
    table = pd.concat([pd.DataFrame({"target": target, "species": new.index, "note": note.to_numpy()}) for target in Y])
    columns = ["target", "species", "attachment", "attached_to", "prediction", "lower", "upper", "note"]
    if complete.any():
        table = table.merge(_predict(tree, taxa, X, Y, further[complete], new[complete]), how="left")
    return table.reindex(columns=columns)


def validate_attachment(tree: Tree, taxa: pd.DataFrame, X: pd.DataFrame, Y: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Error and coverage when living species are hidden, attached like further ones, and predicted."""
    rng, parts = np.random.default_rng(seed), []
    ranks = taxa.assign(species=taxa.index)
    for attachment, rank in HIDDEN.items():
        if ranks[rank].isna().all():
            rank = "genus"  # without families, a new genus goes to the root
        groups = ranks.groupby(ranks[rank].rename("group")).indices
        for name in rng.permutation(list(groups))[:MOST_HIDDEN_GROUPS]:
            hidden = np.zeros(len(taxa), dtype=bool)
            hidden[groups[name]] = True
            rest, further = taxa[~hidden], taxa[hidden]
            reachable = attachment == "root" or further[attachment].dropna().isin(rest[attachment]).any()
            if reachable and len(rest) >= X.shape[1] + 3:
                predicted = _predict(tree.prune(rest.index), rest, X[~hidden], Y[~hidden], further, X[hidden])
                predicted["observed"] = Y[hidden].to_numpy().T.ravel()
                predicted["mean"] = Y[~hidden].mean().to_numpy().repeat(hidden.sum())
                parts.append(predicted[predicted["attachment"] == attachment])
    columns = ["target", "attachment", "n_species", "rmse", "rmse_of_mean", "coverage", "interval_width"]
    columns += ["worst_taxon", "worst_coverage"]
    taxon = taxa["order" if "order" in taxa and taxa["order"].nunique() > 1 else "family"]
    rows = []
    for keys, part in pd.concat(parts).groupby(["target", "attachment"], sort=False) if parts else []:
        errors = np.sqrt((part[["prediction", "mean"]].sub(part["observed"], axis=0) ** 2).mean())
        covered = part["observed"].between(part["lower"], part["upper"])
        by_taxon = covered.groupby(part["species"].map(taxon)).agg(["mean", "size"])
        large = by_taxon["mean"][by_taxon["size"] >= LARGE_TAXON]  # one rate of evolution may not suit them all
        worst = [large.idxmin(), large.min()] if len(large) else [None, None]
        rows.append([*keys, len(part), *errors, covered.mean(), (part["upper"] - part["lower"]).mean(), *worst])
    return pd.DataFrame(sorted(rows, key=lambda row: list(Y).index(row[0])), columns=columns)
