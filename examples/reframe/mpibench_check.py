"""A ReFrame check that launches mpibench, and holds its figures against the site's references.

    reframe -C site.py -c mpibench_check.py --run --performance-report

`mpibench` has to be on PATH in the job, or named with `-S executable=PATH`.
"""

import csv
from pathlib import Path

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import run_before, sanity_function, variable

RESULTS = "results.csv"

# For each figure: the benchmark and size of its row, the column, and the unit.
FIGURES = {
    "latency": ("osu_latency", 8, "median_us", "us"),
    "bandwidth": ("osu_bw", 1 << 20, "mb_per_s", "MB/s"),
    "allreduce": ("osu_allreduce", 8, "rank_mean_us", "us"),
}


@rfm.simple_test
class MpibenchCheck(rfm.RunOnlyRegressionTest):
    descr = "MPI latency, bandwidth and allreduce, as OSU defines them, with the data validated"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "mpibench"
    num_tasks = 2
    time_limit = "10m"
    keep_files = [RESULTS, "results.json"]

    # Put your partitions here, as in "cluster:cpu": {"latency": (1.2, None, 0.1, "us")}.
    reference = {"*": {}}

    max_time = variable(str, value="250ms")

    @run_before("run")
    def choose_figures(self) -> None:
        names = "|".join(name for name, *_ in FIGURES.values())
        self.executable_opts = [
            *("--scenario", "osu", "--filter", f"'^({names})/'", "--output", RESULTS),
            *("--set", "sizes=8,1MiB", "--set", f"max_time={self.max_time}"),
            *("--system", self.current_partition.fullname, "--expect-ranks", str(self.num_tasks)),
        ]
        self.perf_variables = {
            figure: sn.make_performance_function(self.figure, unit, name, size, column)
            for figure, (name, size, column, unit) in FIGURES.items()
        }

    def rows(self) -> list[dict[str, str]]:
        with Path(self.stagedir, RESULTS).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def figure(self, name: str, size: int, column: str) -> float:
        (row,) = (r for r in self.rows() if (r["benchmark"], int(r["bytes"])) == (name, size))
        return float(row[column])

    @sanity_function
    def every_row_is_ok(self) -> object:
        sn.evaluate(sn.assert_true(sn.path_isfile(RESULTS), "mpibench wrote no results"))
        rows = self.rows()
        faults = [
            f"{r['benchmark']}: {r['status']}: {r['note']}" for r in rows if r["status"] != "ok"
        ]
        return sn.all(
            [
                sn.assert_false(faults, "; ".join(faults)),
                sn.assert_eq(len(rows), 2 * len(FIGURES), "the launch ended early"),
            ]
        )
