#!/usr/bin/env python3
"""The guide's worked example: OSU's output from three clusters, from import to the report.

Its input is a checkout of github.com/converged-computing/performance-study.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import launching

NODES = (32, 64, 128, 256)
# Each system's folder in the study, and its ranks per node.
SYSTEMS = {
    "aws-eks": ("aws/eks", 96),
    "azure-aks": ("azure/aks", 96),
    "google-gke": ("google/gke", 56),
}
SPEC = """reference = "aws-eks"
may_differ = ["world_ranks"]

[[point]]
benchmark = "osu_latency"
size = "8B"
max_us = 5

[[point]]
benchmark = "osu_allreduce"
size = "8B"
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", type=Path, help="the folder of that name in the checkout")
    parser.add_argument("output", type=Path, help="a folder for the results, figures and report")
    arguments = parser.parse_args()
    (arguments.output / "bids").mkdir(parents=True, exist_ok=True)

    def run(*words: object, exits: tuple[int, ...] = (0,)) -> int:
        code = subprocess.run([str(word) for word in words], cwd=arguments.output).returncode
        if code not in exits:
            raise RuntimeError(f"{words} exited with {code}")
        return code

    for system, (folder, per_node) in SYSTEMS.items():
        for nodes in NODES:
            logs = arguments.experiments.resolve() / folder / f"cpu/size{nodes}/results/osu"
            job = ["--nodes", nodes, "--ranks", nodes * per_node, "--pair-nodes", 2]
            into = ["--system", system, "--output", f"bids/{system}-{nodes}.csv", "--force"]
            run(launching.MPIBENCH, "import", logs, *job, *into)

    (arguments.output / "spec.toml").write_text(SPEC)
    bids = ["--spec", "spec.toml", "bids"]
    print("exit code", run(launching.MPIBENCH, "score", *bids, exits=(0, 1, 5)), flush=True)
    for command in ("score", "report"):
        run(sys.executable, "-m", "mpibench_plot", command, *bids, "--driver", launching.MPIBENCH)


if __name__ == "__main__":
    main()
