"""What Dask costs: the default study on two one-thread workers on this machine, and without them.

python -m benchmarks.cluster CORPUS.parquet [...]
"""

from distributed import LocalCluster

from benchmarks.harness import arguments, project, versus

if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        for corpus in options.corpora:
            with project(corpus, {}) as study:
                local, scores = study.run("dvc", "repro"), study.scores
                shared = study.run(
                    "dvc", "repro", "--force", TERMWISE_SCHEDULER=cluster.scheduler_address
                )
                same = "the same scores" if study.scores == scores else "OTHER SCORES"
                versus(corpus.stem, shared.seconds, local.seconds, "local threads", same)
