"""A race's turns, under launchers and beside threads that get in their way."""

import shlex
import subprocess

import launching

SMALL = ["--experiment", "latency", "--set", "methods=send", "--set", "max_time=1ms"]
SPINNER = """
#include <pthread.h>
static void* spin(void* nothing) { for (;;) continue; }
__attribute__((constructor))
static void start(void) { pthread_t it; pthread_create(&it, 0, spin, 0); }
"""
# As `srun --label` does: every rank gets the input, and long lines are broken.
LIKE_SRUN = r"""
import fcntl, os, subprocess, sys, threading
os.mkfifo("copy")
copy = os.open("copy", os.O_RDWR)
fcntl.fcntl(copy, fcntl.F_SETPIPE_SZ, 4096)
job = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
def pass_input():
    while text := os.read(0, 4096):
        os.write(copy, text)
        os.write(job.stdin.fileno(), text)
threading.Thread(target=pass_input, daemon=True).start()
for line in job.stdout:
    for at in range(0, len(line) - 1, 1024):
        os.write(1, b"0: " + line[:-1][at : at + 1024] + b"\n")
sys.exit(job.wait())
"""


def command(*before, sizes="8"):
    words = [*launching.launcher(), *before, launching.MPIBENCH, *SMALL, "--set", f"sizes={sizes}"]
    return shlex.join(map(str, words))


def race(mpibench, old, new):
    sides = ["--side", f"old={old}", "--side", f"new={new}"]
    return mpibench("race", *sides, "--launches", "1", "--timeout", "20s", "--results", "r")


def test_a_thread_that_does_not_sleep_ends_the_race(mpibench, tmp_path):
    (tmp_path / "spin.c").write_text(SPINNER)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-pthread", "spin.c", "-o", "spin.so"], cwd=tmp_path, check=True
    )
    sizes = "8,16,32,64"
    done = race(mpibench, command(sizes=sizes), command("env", "LD_PRELOAD=./spin.so", sizes=sizes))
    assert (done.returncode, "launch 1 (new)" in done.stderr) == (4, True)
    assert "does not sleep" in done.stderr
    assert "`mpibench ab`" in done.stderr


def test_so_does_a_process(mpibench):
    done = race(mpibench, command(), f"(ulimit -t 20; exec yes) >/dev/null & {command()}")
    assert done.returncode == 4
    assert "(new) does not sleep: its process yes works" in done.stderr


def test_the_threads_of_a_benchmark_do_sleep(mpibench):
    threaded = command(sizes="8,16,32,64").replace(
        "latency --set methods=send", "unknown_size --set threads=2"
    )
    done = race(mpibench, threaded, threaded)
    assert (done.returncode, "Too few sets" in done.stdout) == (5, True), done.stderr


def test_many_points_pass_a_launcher_that_copies_the_input_and_breaks_lines(mpibench, tmp_path):
    (tmp_path / "srun.py").write_text(LIKE_SRUN)
    # 70 points of 25 turns each have more answers than the pipe holds.
    flags = {"sizes": ",".join(map(str, range(1, 71)))}
    second_reads_copy = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || exec <copy; exec "$@"'
    new = command("sh", "-c", second_reads_copy, "sh", **flags)
    done = race(mpibench, f"{command(**flags)} --turns 25", f"python3 srun.py {new} --turns 25")
    assert done.returncode == 5, done.stderr
    assert len(launching.read_rows(tmp_path / "r/new/0001.csv")) == 70


def test_a_launcher_that_is_slow_to_pass_lines_is_named_at_once(mpibench):
    late = 'while read -r line; do sleep 0.1; echo "$line"; done'
    done = race(mpibench, command(), f"{late} | {command()}")
    assert done.returncode == 4
    assert "(new) can't take turns of a millisecond: its launcher needs" in done.stderr
