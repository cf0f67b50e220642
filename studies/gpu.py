"""For scripts/check-gpu: validates every method on a GPU, and holds `staged` against its legs."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import launching

EVERY_METHOD = Path(__file__).with_name("gpu.toml")
TARGET = 0.9


def measure(launcher: list[str], folder: Path, *flags: str) -> list[launching.Row]:
    """With the site's own transports, which the other scripts replace."""
    output = folder / "rows.csv"
    words = [*launcher, str(launching.MPIBENCH), *flags, "--quiet", "--force", "-o", str(output)]
    done = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return launching.read_rows(output)


def validate(launcher: list[str], folder: Path) -> bool:
    rows = measure(launcher, folder, "--scenario", str(EVERY_METHOD))
    print(f"{rows[0]['device']}; {rows[0]['mpi_library']}")
    print(f"{sum(row['status'] == 'ok' for row in rows)} of {len(rows)} rows validate")
    others = Counter((row["status"], row["note"]) for row in rows if row["status"] != "ok")
    for (status, note), count in others.most_common():
        print(f"  {count} {status}: {note}")
    # Any other skip would mean that the device or a CUDA-aware MPI went untested.
    excuses = (
        "does not promise",
        "no form with",
        "no persistent collectives",
        "no persistent",
        "take turns",
        "any pitch",
        "crashes MPICH",
        "needs a `layout`",
    )
    return all(any(words in note for words in excuses) for _, note in others)


def is_fast_enough(launcher: list[str], folder: Path, launches: int) -> bool:
    legs: dict[str, list[float]] = {
        "from the device": [],
        "MPI, pinned": [],
        "to the device": [],
        "staged": [],
    }
    point = ["--experiment", "latency", "--set", "sizes=64MiB"]
    for _ in range(launches):
        copies = subprocess.check_output([launching.BUILD / "bin" / "copy_legs"], text=True).split()
        (wire,) = measure(
            launcher, folder, *point, "--set", "memory=pinned", "--set", "methods=send"
        )
        (staged,) = measure(
            launcher, folder, *point, "--set", "memory=device", "--set", "methods=staged"
        )
        for rates, rate in zip(
            legs.values(), (copies[0], wire["mb_per_s"], copies[1], staged["mb_per_s"]), strict=True
        ):
            rates.append(float(rate))
    *alone, whole = medians = [statistics.median(rates) for rates in legs.values()]
    for name, median in zip(legs, medians, strict=True):
        print(f"{name}: {median:.0f} MB/s at 64 MiB")
    print(f"staged has {whole / min(alone):.0%} of its slowest leg; the target is {TARGET:.0%}")
    return whole >= TARGET * min(alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=5)
    launches = parser.parse_args().launches
    launcher = shlex.split(os.environ.get("LAUNCHER", "")) or launching.launcher()
    with tempfile.TemporaryDirectory() as folder:
        valid = validate(launcher, Path(folder))
        fast = is_fast_enough(launcher, Path(folder), launches)
    sys.exit(3 if not valid else 0 if fast else 1)


if __name__ == "__main__":
    main()
