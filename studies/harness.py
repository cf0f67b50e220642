"""Measures what the harness itself does to a time: twins, planted delays, duration and memory."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import launching

LAUNCHES = 3


def twins(output: Path) -> None:
    rows = []
    for _ in range(LAUNCHES):
        for experiment, method in [
            ("fields", "packed"),
            ("datatype", "datatype"),
            ("scatter", "scatterv"),
            ("unknown_size", "mprobe"),
        ]:
            flags = ["--experiment", experiment, "--set", f"methods={method},{method}"]
            rows += launching.measure(flags, output)
    ratios = [float(row["ratio"]) for row in rows[1::2]]
    close = sum(0.97 <= ratio <= 1.03 for ratio in ratios)
    slower = sum(row["verdict"] == "slower" for row in rows)
    print(f"twins: {close} of {len(ratios)} points within 0.97 to 1.03; {slower} called slower")


def added_us(output: Path, experiment: str, methods: list[str], fault: str) -> list[float]:
    """What the fault adds to each method's time, from alternating launches."""
    flags = [
        "--experiment",
        experiment,
        "--set",
        "sizes=8",
        "--set",
        f"methods={','.join(methods)}",
    ]
    pairs = [
        (launching.measure(flags, output), launching.measure(flags, output, fault=fault))
        for _ in range(2 * LAUNCHES + 1)
    ]
    return [
        statistics.median(float(b[i]["median_us"]) - float(a[i]["median_us"]) for a, b in pairs)
        for i in range(len(methods))
    ]


def delays(output: Path) -> None:
    fault = "call=MPI_Mrecv action=delay us=5"
    mprobe, fixed = added_us(output, "unknown_size", ["mprobe", "fixed"], fault)
    print(f"5 µs in MPI_Mrecv: mprobe {mprobe:+.2f} µs, fixed {fixed:+.2f} µs")
    fault = "call=MPI_Scatterv rank=1 action=delay us=200"
    (scatterv,) = added_us(output, "scatter", ["scatterv"], fault)
    print(f"200 µs on one receiver of MPI_Scatterv: {scatterv:+.1f} µs")


def seconds(words: list[str]) -> float:
    start = time.monotonic()
    launching.run(words).check_returncode()
    return time.monotonic() - start


def peak_mib(output: Path, sizes: str) -> float:
    """The largest resident set of any rank."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    flags = ["--experiment", "latency", "--set", f"sizes={sizes}", "--filter", "/send$"]
    words = launching.command([*flags, "--set", "max_time=1ms", "-q", "--force", "-o", output])
    return int(launching.run([sys.executable, "-c", script, *words]).stdout) / 1024


def costs(output: Path) -> None:
    quick = seconds(launching.command(["--scenario", "quick", "--force", "-o", output]))
    print(f"quick: {quick:.1f} s")
    sweep, largest = peak_mib(output, "{from=8MiB,to=64MiB,step=8MiB}"), peak_mib(output, "64MiB")
    print(f"peak memory: {sweep:.0f} MiB for 8 sizes up to 64 MiB, {largest:.0f} MiB for the last")
    plan = ["--scenario", "procurement", "--dry-run", "--ranks", "100000"]
    print(f"--dry-run --ranks 100000: {seconds([str(launching.MPIBENCH), *plan]):.2f} s")


def main() -> None:
    bare = launching.run([*launching.launcher(), launching.program("bare_loop")])
    bare.check_returncode()
    print(bare.stdout, end="")
    with tempfile.TemporaryDirectory() as folder:
        for part in (twins, delays, costs):
            part(Path(folder) / "out.csv")


if __name__ == "__main__":
    main()
