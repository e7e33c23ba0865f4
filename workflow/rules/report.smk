# Takes all figures and tables. Gives report.html and findings.rst.


rule write_report:
    input:
        settings=settings("report"),
        data="results/{study}/steps/sections/data.json",
        sections=lambda wildcards: PLAN.sections(wildcards.study),
        files=lambda wildcards: PLAN.published(wildcards.study),
    output:
        "results/{study}/report.html",
        "results/{study}/findings.rst",
    log:
        "results/{study}/logs/report.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/report.py"
