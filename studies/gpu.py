"""For scripts/check-gpu: validates every method on a GPU, and measures each target of speed."""

from __future__ import annotations

import argparse
import csv
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import launching

EVERY_METHOD = Path(__file__).with_name("gpu.toml")
HALO_METHODS = ["kernel", "kernel_pinned", "kernel_staged", "kernel_each"]
# Any other skip would mean that the device or a CUDA-aware MPI went untested.
EXCUSES = (
    "does not promise",
    "no form with",
    "no persistent",
    "take turns",
    "any pitch",
    "crashes MPICH",
    "crashes Open MPI",
    "cut short",
    "would take more than",
    "would send more than",
)
EXIT_CODES = {"wrong": 3, "missed": 1, "not measured": 5, "met": 0}

Figures = dict[str, float]


class NotMeasuredError(Exception):
    pass


def read_figures(text: str) -> Figures:
    return {name: float(value) for name, value in re.findall(r"^(.+)\t(\S+)$", text, re.MULTILINE)}


class Check:
    def __init__(self, flags: argparse.Namespace, folder: Path) -> None:
        self.flags = flags
        self.output = folder / "rows.csv"
        self.verdicts: list[str] = []
        self.bytes = 1 << (17 if flags.small else 26)
        self.shares_device = False

    def tell(self, verdict: str, text: str) -> None:
        self.verdicts.append(verdict)
        print(f"  {verdict}: {text}", flush=True)

    def judge(self, is_met: bool, text: str) -> None:
        self.tell("met" if is_met else "missed", text)

    def start(self, words: Sequence[object], ranks: int = 2) -> subprocess.CompletedProcess[str]:
        """With the site's own transports, which the other studies replace. 0 ranks need no MPI."""
        launcher = shlex.split(self.flags.launcher.replace("{}", str(ranks))) if ranks else []
        carried = launching.BUILD / "carried"
        path = os.pathsep.join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(carried)]))
        libraries = ["env", f"LD_LIBRARY_PATH={path}"] if carried.exists() else []
        command = [*launcher, *libraries, *map(str, words)]
        try:
            return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        except OSError as error:
            raise NotMeasuredError(f"{command[0]}: {error.strerror}") from None

    def output_of(self, words: Sequence[object], ranks: int = 2) -> str:
        done = self.start(words, ranks)
        if done.returncode != 0:
            raise NotMeasuredError(f"{words[0]} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def mpibench(self, *flags: object) -> list[object]:
        return [launching.MPIBENCH, *flags, "--quiet", "--force", "--output", self.output]

    def rows(self) -> list[launching.Row]:
        with self.output.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def measure(self, column: str, *flags: object, ranks: int = 2) -> Figures:
        """That column for each method, from a launch of one point."""
        self.output_of(self.mpibench(*flags), ranks)
        for row in self.rows():
            if row["status"] != "ok":
                raise NotMeasuredError(f"{row['method']} was {row['status']}: {row['note']}")
        return {row["method"]: float(row[column]) for row in self.rows()}

    def in_turns(self, *sides: Callable[[], Figures]) -> list[Figures]:
        """Each side's medians over the launches."""
        launches = [[side() for side in sides] for _ in range(self.flags.launches)]
        return [
            {name: statistics.median(launch[i][name] for launch in launches) for name in first}
            for i, first in enumerate(launches[0])
        ]

    def validate(self, *tool: str, only: str = ".") -> None:
        self.output.unlink(missing_ok=True)
        flags = ["--scenario", EVERY_METHOD, "--filter", only, "--timeout", "1800s"]
        done = self.start([*tool, *self.mpibench(*flags)])
        name = " ".join(tool[1:3]) or "as they are"
        if done.returncode != 0 or not self.output.exists():
            said = (done.stdout + done.stderr).strip()[-4000:]
            self.tell("wrong", f"{name}: the launch exited with {done.returncode}:\n{said}")
            return
        rows = self.rows()
        others = Counter(row["note"] for row in rows if row["status"] != "ok")
        unexcused = [note for note in others if not any(words in note for words in EXCUSES)]
        if not tool:
            self.describe(rows, others)
        passed = len(rows) - sum(others.values())
        self.tell("wrong" if unexcused else "met", f"{name}: {passed} of {len(rows)} rows validate")

    def describe(self, rows: list[launching.Row], skips: Counter[str]) -> None:
        record = json.loads(self.output.with_suffix(".json").read_text())
        self.shares_device = any("shared_device" in row["warnings"] for row in rows)
        keys = ("device", "device_driver", "mpi_library", "device_path")
        print("  " + "; ".join(record[key] for key in keys if record[key]))
        if record["device"].startswith("Simulated"):
            print("  This driver is simulated, so the speeds below mean nothing.")
        causes: Counter[str] = Counter()
        for note, count in skips.items():
            causes["cut short" if note.startswith("cut short") else note] += count
        for cause, count in causes.most_common():
            print(f"  {count} skipped: {cause}")

    def sanitize(self) -> None:
        tool = shutil.which(self.flags.sanitizer) or shutil.which(
            f"/usr/local/cuda/bin/{self.flags.sanitizer}"
        )
        if tool is None:
            raise NotMeasuredError(f"there is no {self.flags.sanitizer}; name it with --sanitizer")
        failing = ["--target-processes", "application-only", "--error-exitcode", "9"]
        # MPI libraries find out what a pointer is by calls that fail.
        self.validate(tool, "--tool", "memcheck", "--report-api-errors", "no", *failing)
        self.validate(tool, "--tool", "racecheck", *failing, only="^transpose/kernel")

    def halo(self) -> None:
        if not self.flags.halo_program.exists():
            raise NotMeasuredError("halo_cuda was not built; make the bundle where nvcc is")
        for cells in (8,) if self.flags.small else (32, 128, 256):
            self.halo_of(cells)

    def halo_of(self, cells: int) -> None:
        # Two processes on one GPU are time-sliced. One rank is its own neighbour.
        ranks = 1 if self.shares_device else 2
        keys = [f"grid={cells},{cells},{cells}", f"methods={','.join(HALO_METHODS)}", "max_time=1s"]
        flags = [*point("halo", "memory=device", *keys), "--expect-ranks", ranks]
        program = [self.flags.halo_program, cells, *HALO_METHODS]
        ours, theirs = self.in_turns(
            lambda: self.measure("median_us", *flags, ranks=ranks),
            lambda: read_figures(self.output_of(program, ranks)),
        )
        for method in HALO_METHODS:
            self.compare(f"{cells}³, {method}", ours[method], theirs[method], "µs")
        winner, best = (min(times, key=times.__getitem__) for times in (ours, theirs))
        # As in mpibench's own verdicts, 3% is a tie.
        self.judge(
            theirs[winner] <= 1.03 * theirs[best],
            f"{cells}³, -np {ranks}: the winner is {winner}, and the program's is {best}",
        )

    def compare(self, name: str, ours: float, theirs: float, unit: str) -> None:
        self.judge(
            abs(ours / theirs - 1) <= 0.1,
            f"{name}: {ours:.1f} {unit} against {theirs:.1f}, {ours / theirs:.2f} times",
        )

    def rates(self) -> Figures:
        return read_figures(self.output_of([launching.BUILD / "bin/device_rates", self.bytes], 0))

    def packing(self) -> None:
        (rates,) = self.in_turns(self.rates)
        print(f"  a plain copy: {rates['plain copy']:.0f} MB/s")
        for name, rate in rates.items():
            if "packing" in name:
                share = rate / rates["plain copy"]
                self.judge(share >= 0.8, f"{name}: {share:.0%}")

    def osu(self) -> None:
        if self.flags.osu is None:
            raise NotMeasuredError("name the folder of a CUDA build of OSU's benchmarks with --osu")
        for size in (8,) if self.flags.small else (8, 1 << 16, 1 << 22):
            self.osu_test("osu_latency", "send", size, "median_us", "µs")
            self.osu_test("osu_bw", "isend", size, "mb_per_s", "MB/s")

    def osu_test(self, test: str, method: str, size: int, column: str, unit: str) -> None:
        program = next((path for path in self.flags.osu.rglob(test) if path.is_file()), None)
        if program is None:
            raise NotMeasuredError(f"there is no {test} in {self.flags.osu}")

        def run_osu() -> Figures:
            text = self.output_of([program, "-d", "cuda", "-m", f"{size}:{size}", "D", "D"])
            found = re.search(rf"^{size}\s+([\d.]+)", text, re.MULTILINE)
            if found is None or float(found[1]) == 0:
                raise NotMeasuredError(f"{test} printed no figure for {size} B:\n{text}")
            return {method: float(found[1])}

        flags = ["--scenario", launching.ROOT / "scenarios/gpu.toml", "--set", f"sizes={size}"]
        flags += ["--filter", f"^{test}/{method}$", "--set", "max_time=250ms"]
        ours, theirs = self.in_turns(lambda: self.measure(column, *flags), run_osu)
        self.compare(f"{test}, {size} B", ours[method], theirs[method], unit)

    def staging(self) -> None:
        def rate(memory: str, method: str) -> Figures:
            keys = [f"sizes={self.bytes}", f"memory={memory}", f"methods={method}"]
            return self.measure("mb_per_s", *point("latency", *keys))

        copies, wire, whole = self.in_turns(
            self.rates, lambda: rate("pinned", "send"), lambda: rate("device", "staged")
        )
        legs = {name: copies[name] for name in ("from the device", "to the device")}
        legs["MPI on pinned memory"] = wire["send"]
        print("  " + "; ".join(f"{name}: {leg:.0f} MB/s" for name, leg in legs.items()))
        share = whole["staged"] / min(legs.values())
        self.judge(share >= 0.9, f"{whole['staged']:.0f} MB/s, {share:.0%} of its slowest leg")


def point(experiment: str, *keys: str) -> list[str]:
    return ["--experiment", experiment, *(word for key in keys for word in ("--set", key))]


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="check-gpu", description=__doc__)
    launcher = f"{launching.MPIEXEC} -np {{}} --bind-to core"
    parser.add_argument("--launcher", default=launcher, help="with {} for the number of ranks")
    parser.add_argument("--osu", type=Path, help="a folder with OSU's programs, built for CUDA")
    parser.add_argument("--sanitizer", default="compute-sanitizer")
    parser.add_argument("--halo-program", type=Path, default=launching.BUILD / "bin/halo_cuda")
    parser.add_argument("--launches", type=int, default=5)
    parser.add_argument("--small", action="store_true", help="tiny sizes, to try the script out")
    flags = parser.parse_args()
    if flags.launches < 1 or "{}" not in flags.launcher:
        parser.error("--launches must be at least 1, and --launcher needs {} for the ranks")
    if not launching.MPIBENCH.exists():
        parser.error(f"there is no {launching.MPIBENCH}; make a bundle first, with --bundle")
    return flags


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        check = Check(read_flags(), Path(folder).resolve())
        steps: dict[str, Callable[[], None]] = {
            "Every method validates": check.validate,
            "Also under compute-sanitizer": check.sanitize,
            "halo is within 10% of a separate CUDA program, with the same winner": check.halo,
            "The kernels reach 80% of a plain copy": check.packing,
            "Latency and bandwidth are within 10% of OSU's D D": check.osu,
            "staged has 90% of its slowest leg": check.staging,
        }
        for target, step in steps.items():
            print(target, flush=True)
            try:
                step()
            except NotMeasuredError as error:
                check.tell("not measured", str(error))
    counts = Counter(check.verdicts)
    print(", ".join(f"{counts[verdict]} {verdict}" for verdict in reversed(EXIT_CODES)))
    sys.exit(next(code for verdict, code in EXIT_CODES.items() if counts[verdict]))


if __name__ == "__main__":
    main()
