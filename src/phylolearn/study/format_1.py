"""The files of a results folder of format 1, so that none lingers beside current ones."""

from collections.abc import Iterator
from pathlib import Path

# Format 1 kept no records, but each job's log says what it wrote, and when.
FORMAT_1 = {
    "figures/*": "figures/{}.pdf figures/{}.png",
    "tables/*": "tables/{}.tsv tables/{}.tex tables/html/{}.html",
    "cross_validate/*/*": "models/predictions/{}.tsv",
    "regress/*": "models/coefficients/{}.tsv models/fits/{}.tsv",
    "score_perceptrons/*": "models/perceptrons/{}.tsv",
    "simulate_false_positives/*": "models/false_positives/{}.tsv",
    "simulate_twins/*": "models/perceptron_experiment/*.tsv models/network_experiment/*.tsv",
    "read_trees": "data/steps/supertrees.json",
    "match_species": "data/steps/candidates.tsv data/steps/tips.tsv",
    "extract_climate": "data/steps/climate.tsv data/steps/presence.npy data/steps/site_counts.tsv",
    "merge_species": "data/steps/merged.tsv data/steps/unmerged.tsv data/steps/design.tsv data/steps/responses.tsv "
    "data/steps/predictors.tsv",
    "read_further": "data/steps/further_taxa.tsv data/steps/further_design.tsv data/steps/design_for_further.tsv",
    "subset_tree": "data/steps/trees.json data/species.tsv data/dropped.tsv data/tree.nwk",
    "write_labels": "data/steps/labels.json",
    "count_richness": "models/richness.tsv",
    "count_groups": "models/effective_sample_size.tsv models/orders.tsv models/families.tsv",
    "screen_associations": "models/associations.tsv models/model_choice.tsv models/signal.tsv",
    "inspect_models": "models/residuals.tsv models/profiles.tsv models/lasso_paths.tsv models/regression_trees.tsv",
    "train_network": "models/loss_curves.tsv models/network.tsv",
    "ordinate": "models/pca.tsv models/pca_scores.tsv models/som_codes.tsv models/som_units.tsv",
    "compare_learners": "models/comparison.tsv",
    "collect_variants": "models/sensitivity.tsv",
    "predict_further": "models/further_species.tsv models/further_validation.tsv",
    "write_front_page": "",
    "build_report": "",
}


def files_of_format_1(folder: Path) -> Iterator[Path]:
    for job, outputs in FORMAT_1.items():
        for log in folder.glob(f"logs/{job}.log"):
            name = log.relative_to(folder / "logs" / job.split("/")[0]).with_suffix("") if "/" in job else ""
            for pattern in outputs.split():
                for path in folder.glob(pattern.format(name)):
                    if path.stat().st_mtime <= log.stat().st_mtime + 5:  # not edited since
                        yield path
            yield log
