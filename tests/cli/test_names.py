"""Names as people know them, and hints that lead somewhere."""

import json

import launching
import pytest

SPELLINGS = {
    "i8": "char MPI_CHARACTER integer*1 int8_t Int8 character(len=1)",
    "u8": "bool MPI_BYTE MPI_CXX_BOOL MPI_PACKED np.uint8 logical(1)",
    "u16": "MPI_UNSIGNED_SHORT uint16_t UInt16",
    "i32": "int MPI_INTEGER MPI_LOGICAL MPI_WCHAR integer*4 integer(kind=4) integer(c_int) Cint",
    "u32": "MPI_UNSIGNED std::uint32_t",
    "i64": "long MPI_AINT MPI_OFFSET MPI_COUNT integer(8) integer(int64) intptr_t MPI_INTEGER8",
    "f32": "MPI_REAL real(4) real*4 Float32",
    "f64": "real(8) REAL*8 MPI_REAL8 real(real64) MPI_DOUBLE_PRECISION numpy.float64 Cdouble",
    "c64": "complex64 ComplexF32 MPI_COMPLEX complex*8 complex(4) Complex{Float32}",
    "c128": "complex128 ComplexF64 complex(8) complex*16 MPI_DOUBLE_COMPLEX np.cdouble",
    "long_double": "MPI_LONG_DOUBLE longdouble",
    "f128": "MPI_REAL16 real(16)",
}


def benchmark(experiment, **keys):
    lines = "".join(f"{key} = {value}\n" for key, value in keys.items())
    return f'[[benchmark]]\nexperiment = "{experiment}"\nmax_time = "1ms"\n{lines}'


def test_every_spelling_means_its_type_and_travels(launch, tmp_path):
    pairs = [(name, own) for own, names in SPELLINGS.items() for name in names.split()]
    pairs += [("long double", "long_double"), ("double _Complex", "c128"), ("long int", "i64")]
    done = launch(benchmark("fields", types=json.dumps([name for name, _ in pairs]), sizes=4096))
    assert {row["status"] for row in done.rows} == {"ok"}, done.stderr
    (series,) = json.loads((tmp_path / "out.json").read_text())["scenario"]
    assert series["parameters"]["types"] == [own for _, own in pairs]


@pytest.mark.parametrize(
    ("layout", "size"),
    [
        ("{kind=contiguous, count=3, of={kind=struct, members=[char, long double, char]}}", 54),
        ("{kind=contiguous, count=2, of=MPI_DOUBLE_INT}", 24),
        ("{kind=darray, shape=[6,4], distribution=[cyclic,block], block=[2,2], grid=[2,2]}", 64),
        ("{kind=darray, shape=[7], distribution=[cyclic], block=[2], grid=[2], rank=1}", 24),
        ("{kind=darray, shape=[7,5], distribution=[block,cyclic], grid=[2,3], order=fortran}", 64),
        ("{kind=darray, shape=[9,2,5],distribution=[block,none,cyclic],grid=[2,1,2],rank=2}", 192),
    ],
)
def test_new_layouts_agree_with_the_library(launch, layout, size):
    done = launch(benchmark("datatype"), "--set", f"layout={layout}")
    assert {(row["status"], int(row["bytes"])) for row in done.rows} == {("ok", size)}, done.stderr


@pytest.mark.parametrize("name", ["long double", "uint16_t", "unsigned"])
def test_new_types_are_summed(launch, name):
    done = launch(benchmark("allreduce", type=f'"{name}"', sizes=256))
    assert {row["status"] for row in done.rows} == {"ok"}


@pytest.mark.parametrize(
    ("words", "said", "unsaid"),
    [
        ("--experiment fields --set types=real*10", "unknown element type", "did you mean"),
        ("--experiment fields --set types=duoble", "did you mean 'double'", "float"),
        ("--experiment fields --set types=MPI_2INT", "only a layout", "did you mean"),
        ("--experiment allreduce --set type=real(16)", "no arithmetic", "did you mean"),
        ("--experiment heat", "(valid: allreduce", "did you mean"),
        ("--experiment quick", "--scenario quick", "did you mean"),
        ("--experiment latency --set window=4", "it is a key of bandwidth", "did you mean"),
        ("--scenario qiuck", "did you mean 'quick'", "experiment"),
        ("--scenaro quick", "did you mean '--scenario'", "not expected"),
        ("comapre a b", "did you mean 'compare'", "not expected"),
        ("quick", "--scenario quick", "did you mean"),
    ],
)
def test_hints_are_close_and_mean_the_same(mpibench, words, said, unsaid):
    done = mpibench(*words.split(), "--dry-run")
    assert (done.returncode, said in done.stderr, unsaid in done.stderr) == (2, True, False), (
        done.stderr
    )


def test_a_key_of_another_experiment_and_an_empty_list_are_named(mpibench, tmp_path):
    (tmp_path / "empty.txt").write_text("# nothing\n")
    for text, cause in [
        (benchmark("latency", window=4), "it is a key of bandwidth"),
        (
            benchmark("datatype", layout='{kind="indexed", offsets={file="empty.txt"}}'),
            "holds no numbers",
        ),
    ]:
        (tmp_path / "a.toml").write_text(text)
        assert cause in mpibench("--scenario", "a.toml", "--dry-run").stderr


def test_text_in_a_string_is_left_as_it_is(launch):
    name = "a\u00a0b\n" + "." * 200
    done = launch(benchmark("latency", name=f'\u00a0"""{name}"""', sizes=8, methods='["send"]'))
    assert [row["benchmark"] for row in done.rows] == [name], done.stderr


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(.*)*x", "takes too long"),
        ("(.*)*\\1x", "takes too long"),
        ("(" * 20_000 + ")" * 20_000, "longer than the limit"),
        ("(" * 1_900 + ")" * 1_900, "no regular expression"),
        ("(a{999}){999}", "matches no"),
    ],
    ids=["backtracking", "reference", "long", "nested", "counted"],
)
def test_a_filter_is_answered_or_refused(mpibench, pattern, cause):
    done = mpibench(
        "--experiment",
        "unknown_size",
        "--set",
        "methods=mprobe,probe",
        "--filter",
        pattern,
        "--dry-run",
    )
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_a_filter_may_look_ahead(launch):
    done = launch(benchmark("latency", sizes=8), "--filter", "^(?!.*isend)(?=.*/s).*d$")
    assert {row["method"] for row in done.rows} == {"send", "ssend"}


@pytest.mark.parametrize("variable", ["SLURM_PROCID", "PALS_RANKID", "FLUX_TASK_RANK"])
def test_only_the_first_rank_of_a_batch_system_speaks(variable):
    said = [launching.run([launching.MPIBENCH, "list"], {variable: rank}).stdout for rank in "01"]
    assert [bool(text) for text in said] == [True, False]


def test_a_long_struct_is_described_not_hashed(launch, mpibench):
    member = '{kind="vector", count=4, block=2, stride=3, of="f32"}'
    done = launch(
        benchmark("datatype", layout=f'{{kind="struct", members=[{6 * (member + ",")}]}}')
    )
    hashed = done.rows[0]["params"].partition("layout.members=")[2]
    table = json.loads(mpibench("table", "out.csv", "--format=json").stdout)
    assert table["descriptions"] == {hashed: "[6 × vector of f32]"}
