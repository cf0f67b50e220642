"""Holds the scenario `osu` and `import` against the OSU micro-benchmarks, on 2 ranks."""

import argparse
import random
import re
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import launching

MIB = 1 << 20
FORMATTING = [
    "-f",
    "-z",
    "-z10,95",
    "-c",
    "-T all",
    "-R 0",
    "-V",
    "-s pscw",
    "-s lock",
    "-w create",
]


class Suite:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.programs = {path.name: path for path in folder.rglob("osu_*") if path.is_file()}
        self.scratch = scratch
        present = "|".join(name for name in self.programs if name.isidentifier())
        probe = ["--filter", f"^({present})(_fence)?/", "--set", "sizes=8", "--set", "max_time=1us"]
        self.tests = [row["benchmark"] for row in self.ours(*probe) if row["status"] == "ok"]

    def ours(self, *flags: str) -> list[launching.Row]:
        return launching.measure(["--scenario", "osu", *flags], self.scratch / "ours.csv")

    def theirs(self, test: str, *flags: str) -> str:
        program = self.programs[test.removesuffix("_fence")]
        fence = ["-s", "fence"] * test.endswith("_fence")
        like_the_others = ["-w", "allocate", "-s", "flush"] * ("get_acc" in test)
        words = [*launching.launcher(), program, *like_the_others, *fence, *flags]
        return launching.run(words).stdout

    def imported(self, text: str) -> list[launching.Row]:
        log, output = self.scratch / "theirs.out", self.scratch / "theirs.csv"
        log.write_text(text)
        words = ["import", log, "--system", "here", "--ranks", 2, "--force", "-o", output]
        done = launching.run([launching.MPIBENCH, *words])
        return launching.read_rows(output) if done.returncode in (0, 5) else []


def has_sizes(test: str) -> bool:
    return not re.search("barrier|_fop|_cas", test)


def times_of(row: launching.Row) -> dict[str, float]:
    """The time that OSU prints first, and for a nonblocking call that without the work."""
    times = {"": float(row["rank_mean_us"] or row["median_us"])}
    if pure := re.search(r"pure_us=([^;]+)", row["figures"]):
        times[", pure"] = float(pure[1])
    return times


def ratio_interval(osu: list[float], own: list[float]) -> tuple[float, float]:
    """90% for the ratio of the medians, from redrawing the pairs of launches."""
    draw, pairs = random.Random(1), list(zip(osu, own, strict=True))
    samples = (zip(*draw.choices(pairs, k=len(pairs)), strict=True) for _ in range(2000))
    ratios = [statistics.median(ours) / statistics.median(theirs) for theirs, ours in samples]
    cuts = statistics.quantiles(ratios, n=20)
    return cuts[0], cuts[-1]


def agreement(suite: Suite, launches: int, flags: list[str]) -> None:
    """Both sweep from 1 B, as users run them: a launch's first large messages are slower."""
    print("| test | bytes | OSU, µs | mpibench, µs | ratio | 90% interval | lower quartiles |")
    for test in suite.tests:
        text, ours = "", []
        for _ in range(launches):
            text += suite.theirs(test, *flags, *["-m", f"1:{MIB}"] * has_sizes(test))
            sweep = ["--set", "sizes={from=1, to=1MiB}"] * has_sizes(test)
            ours += suite.ours("--filter", f"^{test}/", *sweep)
        times: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((suite.imported(text), ours)):
            for row in rows:
                if int(row["bytes"]) in (8, MIB) or not has_sizes(test):
                    for kind, time_us in times_of(row).items():
                        times[f"{test}{kind} | {row['bytes']}"][side].append(time_us)
        for label, sides in times.items():
            osu, own = map(statistics.median, sides)
            ratio = "{:.2f} | {:.2f} to {:.2f}".format(own / osu, *ratio_interval(*sides))
            # Where launches run at one of two speeds, a median jumps between them.
            fast_osu, fast_own = (statistics.quantiles(side)[0] for side in sides)
            cells = f"{label} | {osu:.4g} | {own:.4g} | {ratio} | {fast_own / fast_osu:.2f}"
            print(f"| {cells} |", flush=True)


def durations(suite: Suite, launches: int) -> None:
    for label, tests in (("osu_latency", ["osu_latency"]), ("all tests", suite.tests)):
        theirs, ours = [], []
        for _ in range(launches):
            start = time.monotonic()
            for test in tests:
                suite.theirs(test)
            middle = time.monotonic()
            suite.ours("--filter", f"^({'|'.join(tests)})/")
            theirs.append(middle - start)
            ours.append(time.monotonic() - middle)
        osu, own = map(statistics.median, (theirs, ours))
        print(f"{label}: OSU {osu:.1f} s, mpibench {own:.1f} s, ratio {own / osu:.2f}")


def lost_figures(text: str, rows: list[launching.Row]) -> tuple[int, list[str]]:
    """How many figures with decimals the tables have, and those that no imported row has."""
    tables = text.partition("# Message Rate Profile")[0]
    lines = [line.split() for line in tables.splitlines() if re.match(r" *\d", line)]
    printed = [word for words in lines for word in words if re.fullmatch(r"\d+\.\d\d", word)]
    cells = " ".join(cell for row in rows for cell in row.values())
    kept = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", cells)}
    return len(printed), [word for word in printed if float(word) not in kept]


def figures(suite: Suite, imb: Path | None) -> None:
    brief = ["-m", "1:65536", "-i", "10", "-x", "1"]
    texts = {
        f"{test} {flag}": suite.theirs(test, *(brief if has_sizes(test) else []), *flag.split())
        for test in suite.tests
        for flag in ["", *FORMATTING]
    }
    for flag in ("", "-off_cache -1", "-zero_size off", "-data_type int") if imb else ():
        for chosen in ("Uniband Biband", "-exclude Reduce_local"):
            words = [*launching.launcher(), imb, *f"{chosen} -iter 10 -msglog 18 {flag}".split()]
            texts[f"IMB {chosen} {flag}"] = launching.run(words).stdout
    total = tables = 0
    for name, text in texts.items():
        if "Usage" in text:  # this program has no such flag
            continue
        count, lost = lost_figures(text, suite.imported(text))
        total, tables = total + count, tables + bool(count)
        if lost:
            print(f"{name}: lacks {lost[:5]}")
    print(f"{total} figures in {tables} outputs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["agreement", "durations", "figures"])
    parser.add_argument("folder", type=Path, help="holds OSU's programs, at any depth")
    parser.add_argument("--launches", type=int, default=20)
    parser.add_argument("--only", default="", help="a regular expression for the tests")
    parser.add_argument("--flags", default="", help="for OSU's programs, in the agreement")
    parser.add_argument("--imb", type=Path, help="Intel's IMB-MPI1, for the figures")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(given.folder, Path(scratch))
        suite.tests = [test for test in suite.tests if re.search(given.only, test)]
        if given.part == "figures":
            figures(suite, given.imb)
        elif given.part == "durations":
            durations(suite, given.launches)
        else:
            agreement(suite, given.launches, given.flags.split())


if __name__ == "__main__":
    main()
