from phylolearn.io.job import job
from phylolearn.io.results import write_result
from phylolearn.learn.experiments import network_experiment, perceptron_experiment

with job(snakemake):
    experiment = {"perceptron": perceptron_experiment, "network": network_experiment}[snakemake.wildcards.experiment]
    write_result(
        experiment(snakemake.wildcards.shape, snakemake.params.replicates, snakemake.params.seed),
        snakemake.output.scores,
    )
