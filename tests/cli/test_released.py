"""What was written for, or made by, the released version works the same with this one."""

import json

import launching
import made_up
import pytest

RELEASED = launching.BUILD / "released/bin/mpibench"
SCENARIOS = sorted(launching.BUILD.glob("released/source/scenarios/*.toml"))
REFERENCE = launching.ROOT / "results/reference"
BRIEFLY = ["--set", "max_time=1ms", "--set", "sizes=64,4KiB", "--quiet"]
STEADY = ["benchmark", "experiment", "params", "bytes", "method", "ranks", "scenario_hash"]
STEADY += ["status", "sent_bytes", "baseline", "caveat"]

pytestmark = pytest.mark.skipif(not RELEASED.exists(), reason="the released version is not built")


def measure(program, output, *flags):
    done = launching.run([*launching.launcher(), program, *flags, "--output", output])
    assert done.returncode == 0, done.stderr
    return launching.read_rows(output)


def steady(rows):
    return [[*(row[name] for name in STEADY), bool(row["setup_us"])] for row in rows]


def assert_extends(now, then, path=""):
    """Keys may be added, and sentences reworded. A gain names what it is over, which may change."""
    if isinstance(then, dict):
        for key in then.keys() - {"summary", "text", "details", "notices", "title", "gain"}:
            assert_extends(now[key], then[key], f"{path}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for index, (new, old) in enumerate(zip(now, then, strict=True)):
            assert_extends(new, old, f"{path}[{index}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), path


def test_shipped_scenarios_are_as_they_were():
    assert len(SCENARIOS) > 10
    for path in SCENARIOS:
        assert (launching.ROOT / "scenarios" / path.name).read_text() == path.read_text()


def test_every_experiment_gives_the_same_rows(tmp_path):
    listed = launching.run([RELEASED, "list"]).stdout.partition("\n\n")[0].splitlines()[1:]
    names = [line.split()[0] for line in listed if line[2] != " "]
    assert len(names) == 13
    (tmp_path / "all.toml").write_text("".join(f'[[benchmark]]\nexperiment="{n}"\n' for n in names))
    flags = ["--scenario", tmp_path / "all.toml", *BRIEFLY]
    then = measure(RELEASED, tmp_path / "then.csv", *flags)
    assert steady(measure(launching.MPIBENCH, tmp_path / "now.csv", *flags)) == steady(then)


def test_a_set_reaches_the_same_benchmarks(tmp_path):
    flags = ["--scenario", "quick", "--set", "layout.stride=4", "--set", "refine=false", *BRIEFLY]
    then = measure(RELEASED, tmp_path / "then.csv", *flags)
    assert steady(measure(launching.MPIBENCH, tmp_path / "now.csv", *flags)) == steady(then)
    assert {"scatter", "datatype"} <= {row["experiment"] for row in then}


def test_a_run_that_it_left_unfinished_is_resumed(tmp_path):
    output, flags = tmp_path / "a.csv", ["--scenario", "ci", *BRIEFLY]
    whole = measure(RELEASED, output, *flags)
    output.write_text(output.read_text()[: output.stat().st_size // 2])
    resumed = measure(launching.MPIBENCH, output, *flags, "--resume")
    assert steady(resumed) == steady(whole)
    assert whole[0].items() <= resumed[0].items()
    assert resumed[-1]["run_id"] != whole[-1]["run_id"]
    advice = launching.advise(output)
    assert {answer["launches"] for answer in advice["answers"]} == {1}
    assert launching.run([RELEASED, "advise", output]).returncode == 0


@pytest.mark.parametrize(
    "words",
    [
        ["advise", REFERENCE],
        ["compare", "old", "new"],
        ["history", "old", "new"],
        ["links", "links.csv"],
        ["score", "--spec", "spec.toml", "old", "beta.csv"],
    ],
    ids=lambda words: words[0],
)
def test_json_and_exit_codes_are_kept(tmp_path, words):
    for day, rows in made_up.nights(range(1, 25), slower_from=13).items():
        made_up.write(tmp_path / ("old" if day < 13 else "new") / f"{day}.csv", rows)
    made_up.write(tmp_path / "beta.csv", made_up.fields(scale=2, system="beta"))
    made_up.write(tmp_path / "links.csv", made_up.links(list("abcdef"), slow_host="c"))
    (tmp_path / "spec.toml").write_text(made_up.SPEC)
    then, now = (
        launching.run([program, *words, "--format", "json"], cwd=tmp_path)
        for program in (RELEASED, launching.MPIBENCH)
    )
    assert now.returncode == then.returncode
    assert_extends(json.loads(now.stdout), json.loads(then.stdout))
