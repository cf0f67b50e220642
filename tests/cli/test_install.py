"""Each way of installing does the main job from outside the checkout."""

import shutil
import sys

import launching
import pytest
from programs import BRIEFLY

pytestmark = pytest.mark.slow


def succeed(*words, **options):
    done = launching.run(words, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def measure_with(program, folder):
    succeed(*launching.launcher(), program, *BRIEFLY, cwd=folder)
    assert {row["status"] for row in launching.read_rows(folder / "a.csv")} == {"ok"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    succeed("cmake", "--install", launching.BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved elsewhere")


def test_an_installation_can_be_moved(prefix, tmp_path):
    (prefix / "share/mpibench/scenarios/only-here.toml").write_text("# Installed.")
    assert "only-here" in succeed(prefix / "bin/mpibench", "list")
    measure_with(prefix / "bin/mpibench", tmp_path)


def test_the_moved_installation_records_and_times(prefix, tmp_path):
    recording = [prefix / "bin/mpibench", "record", "--", launching.MPIBENCH, *BRIEFLY]
    succeed(*launching.launcher(), *recording, cwd=tmp_path)
    assert 'experiment = "fields"' in (tmp_path / "recorded.toml").read_text()
    timing = [recording[0], "time", "--output", "time.csv", *recording[2:], "--force"]
    succeed(*launching.launcher(), *timing, cwd=tmp_path)
    assert launching.read_rows(tmp_path / "time.csv")[0]["status"] == "ok"


def build_example(prefix, folder):
    source = prefix / "share/mpibench/examples/own_method"
    succeed("cmake", "-S", source, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    succeed("cmake", "--build", folder)
    measure_with(folder / "own_bench", folder)
    assert "my_pack" in {row["method"] for row in launching.read_rows(folder / "a.csv")}


def test_the_example_builds_on_the_moved_installation(prefix, tmp_path):
    build_example(prefix, tmp_path)


def test_the_man_page_has_every_flag(prefix):
    if not shutil.which("man"):
        pytest.skip("needs man")
    page = prefix / "share/man/man1/mpibench.1"
    done = launching.run(["man", "--warnings", "-l", page], {"MANWIDTH": "200", "LC_ALL": "C"})
    assert done.stderr == ""
    assert all(flag in done.stdout for flag in ["--scenario", "--resume", "--threshold", "--spec"])


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("hist", "history"),
        ("--scenario qu", "quick"),
        ("--quiet --expect-n", "--expect-nodes"),
        ("list unk", "unknown_size"),
        ("compare a b --format ju", "junit"),
    ],
)
def test_completion(prefix, tmp_path, typed, offered):
    script = f"""source "$1"; COMP_WORDS=(mpibench {typed}); COMP_CWORD={len(typed.split())}
                 _mpibench; echo "${{COMPREPLY[@]}}" """
    path = prefix / "share/bash-completion/completions/mpibench"
    assert succeed("bash", "-c", script, "-", path, cwd=tmp_path).split() == [offered]


def test_the_debian_package(tmp_path):
    if not shutil.which("dpkg-shlibdeps") or ".conda" in succeed("ldd", launching.MPIBENCH):
        pytest.skip("needs a build on Debian's libraries, and dpkg-dev")
    succeed("cpack", "--config", launching.BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    assert "libfmt" in succeed("dpkg-deb", "--field", package, "Depends")
    succeed("dpkg-deb", "--extract", package, tmp_path / "root")
    measure_with(tmp_path / "root/usr/bin/mpibench", tmp_path)
    build_example(tmp_path / "root/usr", tmp_path / "own")


def test_the_source_archive_has_the_sources_and_no_build(tmp_path):
    succeed("cpack", "--config", launching.BUILD / "CPackSourceConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("*.tar.gz")
    names = {name.split("/", 1)[1] for name in succeed("tar", "tf", archive).splitlines()}
    assert {"scripts/run", "cmake/build_info.cmake", "plots/pyproject.toml"} <= names
    assert not any(name.startswith(("build", ".venv", ".git/")) for name in names)


def test_a_wheel_draws_the_report(tmp_path):
    source = shutil.copytree(launching.ROOT / "plots", tmp_path / "plots")
    pip = [sys.executable, "-m", "pip"]
    succeed(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    succeed(*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    measure_with(launching.MPIBENCH, tmp_path)
    env = {"PYTHONPATH": str(tmp_path / "site"), "MPIBENCH": str(launching.MPIBENCH)}
    plot = tmp_path / "site/bin/mpibench-plot"
    succeed(plot, "report", "a.csv", "-o", "report.html", env=env, cwd=tmp_path)
    assert "multi_send" in (tmp_path / "report.html").read_text()
