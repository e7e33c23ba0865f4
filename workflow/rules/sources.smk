# Takes sources.yaml. Gives what all studies share in resources/: downloads and simulated files.


# Depends on the checksum alone, so that a run without the mirror keeps the file.
rule download:
    input:
        lambda wildcards: PLAN.outdated(wildcards.file),
    output:
        "resources/{file}",
    log:
        "results/logs/download/{file}.log",
    wildcard_constraints:
        file="|".join(map(re.escape, PLAN.downloads)),
    localrule: True
    conda:
        ENV
    script:
        "../scripts/download.py"


rule simulate_example:
    input:
        lambda wildcards: PLAN.example_settings(),
    output:
        PLAN.simulated,
    log:
        "results/logs/simulate_example.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/simulate_example.py"
