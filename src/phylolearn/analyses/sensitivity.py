"""Do the coefficients stand in the study's variants?"""

from collections.abc import Iterator

from phylolearn.analyses.declaration import Analysis, Figure, Inputs, Output, Table, joined, labelled
from phylolearn.analyses.fit_tables import SHOWN, glossary, target_fit
from phylolearn.io.store import Tables
from phylolearn.study.settings import Study


def run(inputs: Inputs) -> Tables:
    parts = []
    for variant, dataset in {"main study": inputs.dataset, **inputs.variants}.items():
        for target in dataset.questions.targets:
            regression = dataset.regression(target)
            coefficients = target_fit(regression, target, "lambda")[0]["coefficients"]
            parts.append(
                {"sensitivity": labelled(coefficients, variant=variant), "glossary": glossary(regression.terms)}
            )
        for name in dataset.questions.models:
            fit = dataset.model(name).fit()
            coefficients = labelled(fit.coefficients.assign(n_species=fit.n_species), variant=variant, name=name)
            parts.append({"model_sensitivity": coefficients, "glossary": glossary(fit.problem.terms)})
        parts.append({"glossary": dataset.glossary.assign(place=0)})
    tables = joined(parts)
    for name, by in (("sensitivity", "target"), ("model_sensitivity", "name")):
        if name in tables:
            tables[name] = tables[name].iloc[tables[name].groupby(by, sort=False).ngroup().argsort(kind="stable")]
    return tables


def outputs(study: Study) -> Iterator[Output]:
    columns = {"variant": "Variant", "term": "Term", **SHOWN, "n_species": "n"}
    if study.targets:
        caption = "The lambda regression in the study and in each variant, with 95% confidence intervals."
        yield Figure("sensitivity", "Sensitivity", f"{caption} Numbers are per standard deviation in the main study.")
        yield Table("sensitivity", "Sensitivity", f"{caption} Coefficients are per unit.", columns)
    if study.models:
        caption = "Each model's coefficients in the study and in each variant, with 95% confidence intervals."
        yield Table("model_sensitivity", "Sensitivity of the models", caption, columns, "name")


ANALYSIS = Analysis("regress_variants", 40, "Variants", lambda study: study.variants, run, outputs, reads=("variants",))
