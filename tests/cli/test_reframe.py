"""The example check, run by ReFrame itself."""

import json
import shlex

import launching
import pytest

pytestmark = pytest.mark.slow

SITE = """
from reframe.core.backends import register_launcher
from reframe.core.launchers import JobLauncher

@register_launcher("here")
class Here(JobLauncher):
    def command(self, job):
        return {launcher!r}

site_configuration = {{
    "systems": [{{
        "name": "box", "hostnames": [".*"],
        "partitions": [
            {{"name": "cpu", "scheduler": "local", "launcher": "here", "environs": ["plain"]}}
        ],
    }}],
    "environments": [{{"name": "plain"}}],
}}
"""


@pytest.mark.parametrize("fault", ["", "call=MPI_Allreduce action=corrupt"])
def test_the_check_reports_figures_and_fails_on_wrong_data(tmp_path, fault):
    launcher = [shlex.quote(word) for word in launching.command([], fault=fault)[:-1]]
    (tmp_path / "site.py").write_text(SITE.format(launcher=launcher))
    words = ["reframe", "-C", "site.py", "-c", launching.ROOT / "examples/reframe", "--run"]
    words += [
        "-S",
        f"executable={launching.MPIBENCH}",
        "-S",
        "max_time=1ms",
        "--report-file",
        "report.json",
    ]
    done = launching.run(words, {"HOME": str(tmp_path)}, tmp_path)
    assert done.returncode == bool(fault), done.stdout + done.stderr
    (case,) = json.loads((tmp_path / "report.json").read_text())["runs"][0]["testcases"]
    if fault:
        assert "osu_allreduce: invalid: wrong data" in case["fail_reason"]
    else:
        assert sorted(case["perfvalues"]) == [
            f"box:cpu:{name}" for name in ("allreduce", "bandwidth", "latency")
        ]
        assert all(value[0] > 0 for value in case["perfvalues"].values())
