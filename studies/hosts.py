"""Four hosts on one machine, made of network namespaces. Needs root and Open MPI 4.

As a script, it counts how often `links` names a throttled host, and a healthy one.
"""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import launching

HOSTS = ["n1", "n2", "n3", "n4"]

# Stands in for ssh. Each host gets its own name, environment and temporary folder, and only the
# first sees the folder that the scenario is in.
AGENT = """#!/bin/sh
host=$1; shift
mkdir -p {folder}/$host
hide="mount -t tmpfs none {folder}/private"; [ $host = n1 ] && hide=true
exec ip netns exec {prefix}$host unshare --uts --mount env -i PATH="$PATH" HOME="$HOME" \\
  TMPDIR={folder}/$host \\
  sh -c "hostname $host && $hide && $*"
"""


def unavailable() -> str | None:
    """Why the hosts can't be made here, if they can't."""
    if ") 4." not in launching.launcher_version() or not launching.is_open_mpi():
        return "the launch recipe is for Open MPI 4"
    if not (shutil.which("ip") and shutil.which("tc")):
        return "needs ip and tc, from iproute2"
    if os.geteuid() != 0 or launching.run(["unshare", "--net", "true"]).returncode != 0:
        return "needs the privilege to make network namespaces"
    return None


def _shell(command: str) -> None:
    subprocess.run(command.split(), check=True, capture_output=True)


@dataclass
class Cluster:
    prefix: str
    folder: Path

    @property
    def private(self) -> Path:
        """A folder that only the first host sees."""
        return self.folder / "private"

    def launch(
        self, arguments: Sequence[object], slots: int = 1
    ) -> subprocess.CompletedProcess[str]:
        return launching.run(self.command(arguments, slots), cwd=self.folder)

    def command(self, arguments: Sequence[object], slots: int = 1) -> list[str]:
        return [*self.launcher(slots), str(launching.MPIBENCH), *map(str, arguments)]

    def launcher(self, slots: int = 1) -> list[str]:
        settings = {
            "plm_rsh_agent": self.folder / "agent",
            "plm_rsh_no_tree_spawn": 1,
            "btl": "self,tcp",
            "btl_tcp_if_include": "eth0",
            "osc": "sm,pt2pt",  # Debian leaves out the one that works over TCP
            "mpi_yield_when_idle": 1,
            "rtc": "^hwloc",
        }
        words: list[object] = ["ip", "netns", "exec", f"{self.prefix}head", launching.MPIEXEC]
        for key, value in settings.items():
            words += ["--mca", key, value]
        words += ["--bind-to", "none", "--host", ",".join(f"{host}:{slots}" for host in HOSTS)]
        return [str(word) for word in words]

    @contextlib.contextmanager
    def throttled(self, host: str, mbit_per_s: int = 400) -> Iterator[None]:
        queue = f"tc -n {self.prefix}{host} qdisc {{}} dev eth0 root"
        _shell(queue.format("add") + f" tbf rate {mbit_per_s}mbit burst 256kb latency 50ms")
        try:
            yield
        finally:
            _shell(queue.format("del"))

    def suspects(self) -> list[list[str]]:
        """Runs `links`, and returns the hosts of each slow node or link that it names."""
        output = self.private / "links.csv"
        done = self.launch(
            ["--scenario", "acceptance", "--filter", "^links", "--force", "-o", output]
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        found = launching.run([launching.MPIBENCH, "links", output, "--format", "json"]).stdout
        return [fault["hosts"] for fault in json.loads(found)["networks"][0]["faults"]]


@contextlib.contextmanager
def cluster() -> Iterator[Cluster]:
    prefix = f"mpibench{os.getpid()}-"
    head = f"ip -n {prefix}head"
    with tempfile.TemporaryDirectory() as name:
        made = Cluster(prefix, Path(name))
        made.private.mkdir()
        (made.folder / "agent").write_text(AGENT.format(prefix=prefix, folder=name))
        (made.folder / "agent").chmod(0o755)
        try:
            for host in ["head", *HOSTS]:
                _shell(f"ip netns add {prefix}{host}")
                _shell(f"ip -n {prefix}{host} link set lo up")
            _shell(f"{head} link add bridge0 up type bridge")
            _shell(f"{head} address add 10.77.0.254/24 dev bridge0")
            for number, host in enumerate(HOSTS, 1):
                _shell(f"{head} link add {host} type veth peer name eth0 netns {prefix}{host}")
                _shell(f"{head} link set {host} master bridge0 up")
                _shell(f"ip -n {prefix}{host} address add 10.77.0.{number}/24 dev eth0")
                _shell(f"ip -n {prefix}{host} link set eth0 up")
            yield made
        finally:
            for host in ["head", *HOSTS]:
                launching.run(["ip", "netns", "delete", f"{prefix}{host}"])


def main() -> None:
    if reason := unavailable():
        raise SystemExit(reason)
    runs, named, clean = 10, 0, 0
    with cluster() as hosts:
        for run in range(runs):
            victim = HOSTS[run % len(HOSTS)]
            with hosts.throttled(victim):
                named += hosts.suspects() == [[victim]]
            clean += hosts.suspects() == []
    print(f"the throttled host, and nothing else, is named in {named} of {runs} runs")
    print(f"without throttling, nothing is named in {clean} of {runs} runs")


if __name__ == "__main__":
    main()
