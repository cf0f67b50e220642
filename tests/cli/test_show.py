"""The code that users take home: it is the method's own, it compiles, and its bytes are right."""

import re

import launching
import pytest

LAYOUTS = """
[[benchmark]]
name = "odd */ name\\\\"
experiment = "datatype"
layout = [
  "c128",
  { kind = "vector", count = 0, stride = 2 },
  { kind = "hvector", count = 3, block = 2, stride = -40, of = "f32" },
  { kind = "indexed", count = 40, max_block = 3, of = { kind = "struct", members = ["i8", "f64"] }},
  { kind = "hindexed", offsets = [90, 3, 50], of = { kind = "vector", count = 2, stride = 2 } },
  { kind = "subarray", shape = [4, 5, 6], subshape = [2, 3, 2], start = [1, 0, 3], order = "fortran" },
  { kind = "contiguous", count = 3, of = { kind = "resized", extent = 8, of = { kind = "vector", count = 3, stride = 5 } } },
  { kind = "contiguous", count = 4, of = { kind = "struct", members = ["long_double", "i16"] } },
  { kind = "darray", shape = [7, 9], distribution = ["block", "cyclic"], grid = [2, 2], rank = 3 },
]

[[benchmark]]
experiment = "datatype"
sizes = [96, 960]
receive_layout = { kind = "contiguous" }
"""  # noqa: E501

CHECK = """
#include <stdio.h>
#include <stdlib.h>

static char source[1 << 20], ours[1 << 20], theirs[1 << 20], packed[1 << 16], expected[1 << 16];
enum { origin = 1 << 12 };

static void check(const char* name, int bytes, MPI_Datatype type, mpibench_packer* packer,
                  void pack(const void*, void*), void unpack(const void*, void*)) {
  int position = 0, size;
  MPI_Type_size(type, &size);
  memset(theirs, 0, sizeof theirs);
  if (size > 0) {
    MPI_Pack(source + origin, 1, type, expected, sizeof expected, &position, MPI_COMM_SELF);
    position = 0;
    MPI_Unpack(expected, size, &position, theirs + origin, 1, type, MPI_COMM_SELF);
  }
  for (int tuned = 0; tuned < 2; ++tuned) {
    memset(packed, 0, sizeof packed);
    memset(ours, 0, sizeof ours);
    if (tuned) {
      mpibench_packer_tune(packer, ours + origin, packed, sizeof packed);
      mpibench_pack_chunk(packer, source + origin, packed, 0, 5);
      mpibench_pack_chunk(packer, source + origin, packed + 5, 5, 1 << 30);
      mpibench_unpack(packer, expected, ours + origin);
    } else {
      pack(source + origin, packed);
      unpack(expected, ours + origin);
    }
    if (size != bytes || mpibench_packed_bytes(packer) != bytes || memcmp(packed, expected, size) ||
        memcmp(ours, theirs, sizeof ours)) exit(printf("%s is wrong\\n", name));
  }
  printf("%d ", bytes);
  MPI_Type_free(&type);
  mpibench_packer_free(packer);
}

#define CHECK(n) check(#n, n##_BYTES, n##_datatype(), n##_packer(), n##_pack, n##_unpack);

int main(void) {
  MPI_Init(NULL, NULL);
  for (size_t i = 0; i < sizeof source; ++i) source[i] = (char)(1 + rand() % 255);
  CHECKS
  return MPI_Finalize();
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(taken_home {language})
find_package(mpibench REQUIRED)
add_executable(program {source})
target_compile_options(program PRIVATE -Wall -Wextra -Werror)
target_link_libraries(program PRIVATE mpibench::pack)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    launching.run(["cmake", "--install", launching.BUILD, "--prefix", folder])
    return folder


def build_and_run(folder, prefix, language, source, text):
    (folder / source).write_text(text)
    (folder / "CMakeLists.txt").write_text(PROJECT.format(language=language, source=source))
    for words in (["-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}"], ["--build", "b"]):
        done = launching.run(["cmake", *words], cwd=folder)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "libmpibench.so" not in launching.run(["ldd", folder / "b/program"]).stdout
    done = launching.run([*launching.launcher(1), folder / "b/program"])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def code_of(mpibench, loops, tuned, *flags):
    parts = [mpibench("show", *flags, "--method", method) for method in (loops, tuned)]
    assert [part.returncode for part in parts] == [0, 0], parts[0].stderr
    text = parts[0].stdout + parts[1].stdout
    names = re.findall(r"#define (\w+)_BYTES", parts[0].stdout)
    return text + CHECK.replace("CHECKS", "".join(f"CHECK({name})" for name in names))


def test_the_c_code_gives_the_bytes_of_mpi_pack(mpibench, tmp_path, prefix):
    (tmp_path / "a.toml").write_text(LAYOUTS)
    text = code_of(mpibench, "manual", "manual_tuned", "--scenario", "a.toml")
    sizes = build_and_run(tmp_path, prefix, "C", "main.c", text).split()
    assert sizes[:3] + sizes[4:] == ["16", "0", "24", "48", "96", "72", "72", "96", "960", "960"]


def test_a_halo_gets_code_for_each_face(mpibench, tmp_path, prefix):
    flags = ["--experiment", "halo", "--set", "grid=4,6", "--set", "stencil=box"]
    text = code_of(mpibench, "pack_isend", "tuned", *flags)
    assert "void halo_ghost_ylow_xhigh_unpack(" in text
    sizes = build_and_run(tmp_path, prefix, "C", "main.c", text).split()
    assert sum(map(int, sizes)) == 2 * 8 * (6 * 8 - 4 * 6)


def test_phases_get_faces_that_carry_the_corners(mpibench):
    flags = ["--set", "grid=4,4", "--set", "stencil=box", "--method", "phases"]
    text = mpibench("show", "--experiment", "halo", *flags).stdout
    sizes = dict(re.findall(r"#define halo_border_(\w+)_BYTES (\d+)", text))
    assert sizes == {"ylow": "32", "yhigh": "32", "xlow": "48", "xhigh": "48"}


def test_the_manuals_packer_runs(tmp_path, prefix):
    page = (launching.ROOT / "docs/reference/take-home.md").read_text()
    text = re.search(r"```cpp\n(.*?)```", page, re.DOTALL)[1]
    assert build_and_run(tmp_path, prefix, "CXX", "main.cpp", text) == "0 4 8\n"


def test_every_method_is_shown_as_it_stands_in_the_source(mpibench):
    files = [*(launching.ROOT / "lib/experiments").rglob("*.?pp")]
    files += (launching.ROOT / "lib/device/kernels").iterdir()
    lines = {line for file in files for line in file.read_text().splitlines()}
    experiments = re.findall(r"^  (\w+) ", mpibench("list").stdout.split("\n\n")[0], re.MULTILINE)
    assert "halo" in experiments
    for experiment in experiments:
        done = mpibench("show", experiment)
        assert done.returncode == 0, done.stderr
        for text in re.split(rf"^// {experiment}/", done.stdout, flags=re.MULTILINE)[1:]:
            struct = re.search(r"It is (\w+)", text)[1]
            assert re.search(rf"^(struct|class) {struct}\b", text, re.MULTILINE), text
            assert "MPI_" in text, text
            assert text.count("{") == text.count("}"), text
            assert {own for own in text.splitlines()[1:] if not own.startswith("// ")} <= lines


def test_a_method_comes_with_what_it_calls_and_no_other(mpibench):
    text = mpibench("show", "fields/packed").stdout
    assert "void pack(std::byte* buffer)" in text
    assert "MPI_Pack" not in text
    assert "void turn(" in mpibench("show", "transpose/alltoallv").stdout
    assert "--method manual" in mpibench("show", "datatype/manual").stdout
    assert "mpibench::pack" in mpibench("show", "datatype/pipelined").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give either EXPERIMENT/METHOD"),
        (["fields/pakced"], "did you mean 'packed'"),
        (["--experiment", "datatype", "--method", "manaul"], "did you mean 'manual'"),
        (["--experiment", "fields", "--method", "packed"], "`mpibench show fields/packed`"),
    ],
)
def test_a_wrong_request_is_refused(mpibench, words, message):
    done = mpibench("show", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
