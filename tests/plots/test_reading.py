"""Untidy result files read the same as tidy ones. Without the driver, they are refused."""

import re

import made_up
import pytest

from mpibench_plot.driver import Driver
from mpibench_plot.errors import InputError
from mpibench_plot.results.reader import read_results

AWKWARD = {"benchmark": 'größe Tromsø €, "a"; b', "params": "fields=4;types=[i8,f64]"}
ROWS = made_up.fields(scale=100, **AWKWARD)
TIDY = made_up.csv_text(ROWS)
PLAIN = made_up.csv_text(made_up.fields(scale=100))
HEADER = PLAIN.partition("\n")[0]


def respelled(spell, delimiter):
    rows = [
        {name: spell(value) if isinstance(value, float) else value for name, value in row.items()}
        for row in ROWS
    ]
    return made_up.csv_text(rows, delimiter)


def in_two_files(first_end, second_start):
    first, second = made_up.csv_text(ROWS[:4]), made_up.csv_text(ROWS[4:])
    return first.removesuffix("\n") + first_end + second_start + second


UNTIDY = {
    "byte order mark": TIDY.encode("utf-8-sig"),
    "tabs": made_up.csv_text(ROWS, "\t"),
    "crlf": TIDY.replace(",\n", ",\r\n"),
    "decimal commas": respelled(lambda value: f"{value:.6g}".replace(".", ","), ";"),
    "thousands marks": respelled(lambda value: f"{value:,.6g}", ","),
    "reordered": made_up.csv_text(ROWS, columns=sorted(made_up.DEFAULTS)),
    "re-cased header": TIDY.replace(HEADER, HEADER.replace("_", " ").title()),
    "extra column": made_up.csv_text(
        [row | {"mine": "x"} for row in ROWS], columns=["mine", *made_up.DEFAULTS]
    ),
    "title and blank rows": "Results, January\n\n" + TIDY.replace(",\n", ",\n,,,\n\n"),
    "padded cells": TIDY.replace(",ok,", ", OK ,").replace(",packed,", ", packed ,"),
    "other dates": TIDY.replace("2026-01-01T03:00:00Z", "1/1/2026 3:00"),
    "cat": in_two_files("\n", ""),
    "cat with a title": in_two_files("\n", "\ufeffSecond run\n"),
    "cat without a line end": in_two_files("", ""),
    "the launch twice": TIDY + TIDY,
    "cr": TIDY.replace("\n", "\r"),
    "dos's end of file": TIDY + "\x1a",
}


def reader(folder, driver):
    def run(content, warn=pytest.fail):
        path = folder / "a.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        results = read_results([path], driver and Driver(driver, warn))
        for note in results.notes:
            warn(note)
        for row in results.rows:
            row.timestamp = row.started
        return results.rows

    return run


@pytest.fixture
def read(tmp_path, driver):
    return reader(tmp_path, driver)


@pytest.fixture
def read_alone(tmp_path):
    return reader(tmp_path, None)


@pytest.fixture(params=["read", "read_alone"])
def either(request):
    return request.getfixturevalue(request.param)


def test_stray_bytes_are_replaced_with_a_warning(either):
    warnings = []
    rows = either(TIDY.encode().replace(b",packed,", b",packed\xe9,"), warnings.append)
    assert (len(rows), rows[1].method) == (len(ROWS), "packed\ufffd")
    assert ["not UTF-8" in warning for warning in warnings] == [True]


def test_utf_16_is_refused_with_the_cure(read):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read(TIDY.encode("utf-16"))


def test_reads_each_column(either):
    row = either(TIDY)[1]
    assert (row.benchmark, row.params) == (AWKWARD["benchmark"], AWKWARD["params"])
    assert (row.method, row.bytes, row.median_us, row.verdict) == ("packed", 64, 106.4, "best")
    assert (row.started, row.refined, row.p99_us) == ("2026-01-01 03:00:00 UTC", False, None)


@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_file_reads_as_the_tidy_one_or_needs_the_driver(read, read_alone, kind):
    assert read(UNTIDY[kind]) == read(TIDY) == read_alone(TIDY)
    try:
        alone = read_alone(UNTIDY[kind])
    except InputError as refusal:
        alone = "needs the driver" in str(refusal) and read(TIDY)
    assert alone == read(TIDY)


def test_formula_escapes_are_undone_and_quoted_text_is_kept(either):
    assert either(PLAIN.replace(",fields,fields,", ",'=1+1,fields,"))[0].benchmark == "=1+1"
    assert either(PLAIN.replace(",fields,fields,", '," a\nb ",fields,'))[0].benchmark == " a\nb "


@pytest.mark.parametrize("rest", ["", PLAIN.replace("T030000Z", "T040000Z")])
def test_cut_last_line_is_left_out(read, rest):
    warnings = []
    rows = read(PLAIN[:-40] + rest, warnings.append)
    assert len(rows) == (23 if rest else 11)
    assert [w.partition("a.csv")[2] for w in warnings] == [
        ":13: the last line is cut off, and was left out"
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.csv: is empty"),
        ("a,b\n1,2\n", "is not a result file"),
        (b"PK\x03\x04", "is a workbook"),
        (PLAIN.replace("\n1,", "\n2,"), "a.csv:2: schema 2 is newer"),
        (PLAIN.replace("median_us", "median"), "the header has no column median_us"),
        (PLAIN.replace("mb_per_s", "ratio"), "the header has the column ratio twice"),
        (PLAIN.replace(",106.4,", ",fast,"), "a.csv:3: median_us: 'fast' is not a number"),
        (PLAIN.replace(",106.4,", ",-1,"), "a.csv:3: median_us: '-1' is negative"),
        (PLAIN.replace(",106.4,", ",,"), "a.csv:3: median_us is empty or zero"),
        (PLAIN.replace(",106.4,", ',"106,4",'), "does not go with this file's decimal mark"),
        (PLAIN.replace(",106.4,", ',"106.4,'), "a.csv:3: a quote is not closed"),
        (PLAIN.replace(",65536,", ",6.55E+04,"), "may have been rounded by a spreadsheet"),
        (PLAIN.replace(",ok,", ",fine,"), "status: 'fine' is not one of ok, skipped"),
        (PLAIN.replace("best,false,,,", "best", 1), "a.csv:3: the line has 31 cells"),
        (PLAIN.splitlines()[1] + "\n" + PLAIN, "there are rows above the first header"),
        (
            "run_id;benchmark;experiment;method;params;ranks;bytes;status;median_us\n"
            "r;b;e;m;;2;8;ok;1,234\n",
            "a.csv:2: median_us: '1,234' is ambiguous",
        ),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_file_is_refused_with_place_and_cause(read, read_alone, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(content)
    with pytest.raises(InputError, match=r"a.csv(:\d+)?: .* needs the driver"):
        read_alone(content)


@pytest.mark.parametrize("has_driver", [False, True])
def test_folder_may_hold_samples_and_other_files(tmp_path, driver, has_driver):
    made_up.write(tmp_path / "a.csv", ROWS)
    (tmp_path / "a.json").write_text("{")
    (tmp_path / "notes.csv").write_text("a,b\n")
    (tmp_path / "samples.csv").write_text(made_up.SAMPLES)
    results = read_results([tmp_path], Driver(driver, pytest.fail) if has_driver else None)
    assert list(results.files) == [tmp_path / "a.csv"]
    assert all("left out" in note for note in results.notes)
    assert f"{tmp_path}/notes.csv: " in results.notes[0]
    assert "a.json: is not the manifest of a launch" in results.notes[-1]


def test_experiments_that_share_a_benchmarks_name_keep_their_rows(either):
    rows = made_up.fields() + made_up.fields(experiment="other")
    assert len(either(made_up.csv_text(rows))) == len(rows)
