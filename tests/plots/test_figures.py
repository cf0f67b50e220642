"""What the figures show: which rows make a line, and what is said about the others."""

import re
from xml.etree import ElementTree

import made_up
import pytest
from matplotlib.figure import Figure

from mpibench_plot.driver import Driver
from mpibench_plot.figures.bars import BarPanel
from mpibench_plot.figures.change import change_panels
from mpibench_plot.figures.files import file_stems
from mpibench_plot.figures.history import history_panels
from mpibench_plot.figures.panel import WIDTH, Area, EmptyPanel
from mpibench_plot.figures.render import render
from mpibench_plot.figures.scales import Abscissa, log_ticks
from mpibench_plot.figures.style import PALETTE, REFERENCE, method_styles, styles_of
from mpibench_plot.results.overview import Overview
from mpibench_plot.results.remarks import alerts


def panels_of(study, benchmark="fields"):
    return [plot.panel for plot in study.method_plots(benchmark)]


def values_of(curve):
    return [dot.y and pytest.approx(dot.y.value, rel=1e-4) for dot in curve.dots]


def words_in(panel):
    (svg,) = render([panel], ["svg"])
    return [own.text for own in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_time_stands_above_the_ratio_on_log_axes(study):
    (panel,) = panels_of(study(made_up.fields(sizes=[1000, 4000])))
    figure = Figure(figsize=(WIDTH, panel.height()))
    panel.draw(Area(figure, 0, 0))
    times, ratios = figure.axes
    assert times.get_position().y0 > ratios.get_position().y1
    assert {axes.get_xscale() + axes.get_yscale() for axes in figure.axes} == {"loglog"}
    assert [list(line.get_ydata()) for line in times.lines] == [[2.5, 4], [2, 5]]
    assert [list(line.get_ydata()) for line in ratios.lines] == [[1, 1], [0.8, 1.25]]
    assert set(times.patches[1].get_xy()[:, 1]) == {1.98, 2.02, 4.95, 5.05}


@pytest.mark.parametrize(
    "other",
    [
        {"system": "beta"},
        {"mpi_library": "MPICH 4.0.2"},
        {"params": "fields=4"},
        {"ranks": 4},
        {"nodes": 2},
    ],
    ids=str,
)
def test_different_settings_never_share_a_line(study, other):
    first, second = panels_of(study(made_up.fields() + made_up.fields(scale=3, day=2, **other)))
    assert values_of(first.charts[0].curves[1])[0] == 1.064
    assert values_of(second.charts[0].curves[1])[0] == 3 * 1.064
    assert first.caption.head(6) != second.caption.head(6)


def test_without_the_driver_each_launch_stands_by_itself(study):
    drawn = study([row for day in (1, 2, 3) for row in made_up.fields(day, day=day)])
    panels = panels_of(drawn)
    assert [values_of(panel.charts[0].curves[1])[0] for panel in panels] == [1.064, 2.128, 3.192]
    assert "launch 20260102T" in panels[1].caption.subtitles[0]
    assert drawn.systems("fields") == []


def test_launches_show_as_median_and_range_and_say_so(study, driver):
    scales = {1: 1, 2: 2, 3: 10}
    rows = [row for day in scales for row in made_up.fields(scales[day], day=day, tags=f"n={day}")]
    (panel,) = panels_of(study(rows, driver))
    assert panel.charts[0].curves[1].dots[0].y == pytest.approx((2.128, 1.064, 10.64))
    assert "3 launches" in panel.caption.subtitles[0]
    assert "their range as bands" in panel.caption.notes[0]
    assert "the launches differ in tags" in panel.caption.notes


def test_ratios_to_another_baseline_are_left_out(study, driver):
    rows = [row for day in (1, 2) for row in made_up.fields(sizes=[1000, 4000], day=day)]
    rows += made_up.point(1000, {"arena": 0.1, "packed": 2.0}, day=3)
    (panel,) = panels_of(study(rows, driver))
    assert panel.charts[1].curves[1].dots[0].y == (0.8, 0.8, 0.8)


def test_a_size_that_few_launches_added_is_not_drawn(study, driver):
    rows = [row for day in (1, 2, 3) for row in made_up.fields(sizes=[64, 256], day=day)]
    for day, added in ((1, [100, 128]), (2, [128]), (3, [128])):
        rows += made_up.fields(sizes=added, day=day, refined="true")
    (panel,) = panels_of(study(rows, driver))
    dots = panel.charts[0].curves[0].dots
    assert [(dot.x, dot.marked) for dot in dots] == [(64, True), (128, False), (256, True)]


def test_warnings_and_untimed_methods_are_named(study, driver):
    rows = made_up.fields(warnings="oversubscribed;not_converged")
    rows += made_up.point(256, {"multi_send": 2.0, "packed": "invalid", "arena": "skipped"}, day=2)
    (panel,) = panels_of(study(rows, driver))
    assert values_of(panel.charts[0].curves[1])[:3] == [1.064, None, 2.024]
    words = " ".join(words_in(panel))
    assert "⚠ oversubscribed (12 of 13 timings)" in words
    assert "⚠ invalid: packed at 256 B (made so)" in words
    assert "skipped: arena at 256 B (made so)" in words


def test_benchmark_without_any_time_says_why(study):
    (panel,) = panels_of(study(made_up.point(64, {"multi_send": "skipped"})))
    assert isinstance(panel, EmptyPanel)
    assert "skipped: multi_send at 64 B (made so)" in words_in(panel)


def test_a_size_reads_as_it_was_asked_for(study):
    rows = made_up.point(1017, {"multi_send": 2.0, "packed": 1.0}, asked_bytes=1024)
    ((panel, _),) = study(rows).method_plots("fields")
    assert [group.heading for group in panel.groups] == ["1 KiB"]


def test_series_of_one_size_are_bars(study):
    rows = made_up.fields(sizes=[1000], params="a=x") + made_up.fields(sizes=[4000], params="a=y")
    (panel,) = panels_of(study(rows))
    assert isinstance(panel, BarPanel)
    assert [group.heading for group in panel.groups] == ["1000 B · a=x", "3.91 KiB · a=y"]
    label = "time per operation, relative to multi_send"
    assert {"5.00 µs", "1.25×", label} <= set(words_in(panel))


def test_bars_show_times_where_the_baseline_has_none(study):
    (panel,) = panels_of(study(made_up.point(64, {"multi_send": "invalid", "packed": 2.0})))
    assert {"invalid", "2.00 µs", "time per operation"} <= set(words_in(panel))


def test_sweep_of_one_number_is_a_line_with_its_default_from_the_driver(study, driver):
    rows = [
        row
        for n in (128, 16, 64)
        for row in made_up.point(
            8, {"isend": float(n)}, experiment="bandwidth", params=f"window={n}" * (n != 64)
        )
    ]
    (panel,) = panels_of(study(rows, driver))
    assert (panel.abscissa.label, panel.abscissa.values) == ("window", [16, 64, 128])
    assert values_of(panel.charts[0].curves[0]) == [16, 64, 128]


def test_ticks_are_in_byte_units_and_zero_has_a_place():
    ticks = Abscissa.of_sizes([0, 63, 4095, 1048572]).ticks()
    assert [label for _, label in ticks] == [
        *("0 B", "64 B", "256 B", "1 KiB", "4 KiB", "16 KiB", "64 KiB", "256 KiB", "1 MiB")
    ]
    assert 0 < ticks[0][0] < 63


@pytest.mark.parametrize("span", [1.25, 2.9, 3, 9, 40, 1e3, 1e9])
def test_every_range_gets_some_ticks(span):
    for low in (0.013, 0.7, 1.01, 3.1, 5.2, 880):
        assert 2 <= len(log_ticks(low, low * span, most=6)) <= 7


def test_a_method_has_the_colour_of_its_place_whatever_runs_beside_it(study, driver):
    def styles(*methods):
        rows = made_up.point(64, dict.fromkeys(methods, 1.0))
        return styles_of(study(rows, driver).results.rows)

    assert styles("multi_send", "packed") == {"multi_send": PALETTE[0], "packed": PALETTE[2]}
    assert styles("mine", "packed") == {"mine": PALETTE[0], "packed": PALETTE[2]}


def test_the_driver_says_what_a_warning_means(study, driver):
    rows = made_up.fields(warnings="partly_warm")
    assert alerts(study(rows).results.rows) == ["partly_warm"]
    assert "too small a part of its buffers" in alerts(study(rows, driver).results.rows)[0]


def test_times_and_launches_are_the_drivers(study, driver):
    rows = made_up.fields(day=1) + made_up.fields(scale=2, sizes=[64], day=2)
    rows += made_up.fields(scale=2, sizes=made_up.SIZES[1:], day=3)  # resumes day 2
    (series,) = study(rows, driver).families["fields"]
    assert len({row.launch for row in series.rows}) == 2
    assert series.points["packed", 64].time == pytest.approx((1.596, 1.064, 2.128))


def test_twins_references_and_new_methods_have_styles():
    styles = method_styles(["packed", "packed#2", "bound", *"abcdefgh"], references=["bound"])
    assert (styles["bound"], REFERENCE.line) == (REFERENCE, "--")
    assert styles["packed#2"].colour == styles["packed"].colour
    assert styles["packed#2"].line != styles["packed"].line
    assert len({style.colour for style in styles.values()}) == 10


def test_names_stay_text(study):
    name = "<b>$x$ & $\\frac$ \x1b 中"
    rows = made_up.fields(benchmark=name, system=name)
    rows += made_up.point(64, {"multi_send": 1.0, "_$y$": 2.0}, benchmark=name, system=name)
    words = words_in(panels_of(study(rows[2:]), name)[0])
    assert {"<b>$x$ & $\\frac$ \\x1b 中", "_$y$"} <= set(words)


def test_file_names_are_safe_and_differ():
    names = ["fields", "Fields", "a/b", "a b", "a_b", "../up", "-x", "", "?", "fields.scaling"]
    stems = file_stems([*names, "x" * 300, "x" * 301])
    assert (stems["fields"], stems["a_b"], stems["../up"]) == ("fields", "a_b", "up")
    assert len({stem.casefold() for stem in stems.values()}) == len(stems)
    assert all(re.fullmatch(r"\w[\w+-]{0,60}", stem) for stem in stems.values())


def test_crossover_lies_between_its_two_sizes(study, driver):
    (panel,) = panels_of(study(made_up.fields(), driver))
    stretches = [(own.start, own.end, own.method) for own, _ in panel.advised]
    assert stretches == [(64, 2048, "packed"), (2048, 65536, "multi_send")]


def test_systems_stand_side_by_side(study):
    both = study(made_up.fields() + made_up.fields(scale=2, system="beta", ranks=4))
    (panel,) = both.systems("fields")
    assert [name for name, _ in panel.caption.legend] == [
        "alpha (Open MPI 4.1.4), 2 ranks",
        "beta (Open MPI 4.1.4), 4 ranks",
    ]
    assert values_of(panel.charts[1].curves[1]) == [2] * 6
    assert len(both.systems("fields", every_method=True)) == 2
    assert both.scaling("fields") == []


def test_scaling_is_time_against_ranks(study):
    rows = [row for n in (8, 2, 4) for row in made_up.fields(n, sizes=[1000, 4000], ranks=n)]
    small, large = study(rows).scaling("fields")
    assert (small.abscissa.values, small.caption.title) == ([2, 4, 8], "fields: 1000 B")
    assert values_of(large.charts[0].curves[1]) == [10, 20, 40]


@pytest.mark.parametrize("count", [4, 100])
def test_heat_map_names_the_slow_host(study, driver, count):
    hosts = [f"n{number}" for number in range(1, count + 1)]
    (panel,) = study(made_up.links(hosts, slow_host="n2"), driver).links("links")
    assert panel.hosts == hosts
    assert panel.slow == {frozenset(("n2", host)) for host in hosts if host != "n2"}
    words = words_in(panel)
    assert "⚠ slow node: n2" in words
    assert words.count("n2") == 2


def test_changes_come_worst_first_with_intervals(driver, tmp_path):
    nights = made_up.nights(range(1, 21), slower_from=11)
    files = [made_up.write(tmp_path / f"{n // 11}/{n}.csv", rows) for n, rows in nights.items()]
    asked = Driver(driver, pytest.fail)
    (panel,) = change_panels(asked.findings("compare", [tmp_path / "0", tmp_path / "1"]))
    bars = panel.groups[0].bars
    assert [bar.label.split()[0] for bar in bars if bar.bold] == ["fields/packed"] * 6
    assert 1.35 < bars[0].value.low < bars[0].value.value < bars[0].value.high < 1.45

    words = words_in(history_panels(asked.findings("history", files), Overview())[0])
    assert any(re.fullmatch(r"packed: \+\d\d% from launch 20260111.*commit=c11.", w) for w in words)


def test_a_far_off_method_leaves_the_scale_to_the_others(study):
    times = {"datatype": 1, "manual": 0.8, "mpi_pack": 1.2}
    rows = [r for n in (8, 64, 512) for r in made_up.point(n, times | {"per_block": n / 4})]
    ((panel, _),) = study(rows).method_plots("fields")
    assert max(ratio.value for ratio in panel.charts[-1].scale_by) == pytest.approx(1.2)
    assert "per_block leaves the ratios' scale, up to 128×" in panel.caption.notes[0]


def test_continued_panels_share_their_axis(study):
    rows = [
        row
        for n in range(1, 31)
        for row in made_up.point(64, {"multi_send": 1, "packed": n}, params=f"types=t{n}")
    ]
    panels = [plot.panel for plot in study(rows).method_plots("fields")]
    assert len(panels) > 1
    assert {max(ratio.value for ratio in panel.scale_by) for panel in panels} == {30}


def test_settings_get_panels_of_their_own(study, driver):
    rows = made_up.fields() + made_up.fields(day=2, thread_level="multiple", packed=3)
    plots = study(rows, driver).method_plots("fields")
    assert ["thread_level=multiple" in plot.panel.caption.subtitles[0] for plot in plots] == [
        False,
        True,
    ]
    assert all(plot.panel.advised for plot in plots)
