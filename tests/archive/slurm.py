"""A Slurm of two nodes, in network namespaces of the test's own."""

import contextlib
import os
import signal
import subprocess
import time
from dataclasses import dataclass

import hosts
import launching

NODES = hosts.HOSTS[:2]

CONFIGURATION = """
ClusterName=private
SlurmctldHost=head(10.77.0.254)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
TmpFS={folder}/tmp-%n
SlurmctldPidFile={folder}/head.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
KillWait=2
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=n[1-2] NodeAddr=10.77.0.[1-2] CPUs=1
PartitionName=trial Nodes=ALL Default=YES
"""


def wait_for(condition, explain=lambda: "", seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.1)


@dataclass
class Slurm:
    cluster: hosts.Cluster

    def on(self, host, *words):
        space = ["ip", "netns", "exec", self.cluster.prefix + host, "unshare", "--uts"]
        return [*space, "sh", "-c", 'hostname "$0" && exec "$@"', host, *map(str, words)]

    @property
    def environment(self):
        return {
            "SLURM_CONF": str(self.cluster.folder / "slurm.conf"),
            "PATH": f"{launching.MPIBENCH.parent}:{os.environ['PATH']}",
            "OMPI_MCA_btl": "self,tcp",
            "OMPI_MCA_btl_tcp_if_include": "eth0",
        }

    def run(self, *words, cwd=None, env=None):
        return launching.run(self.on("head", *words), self.environment | (env or {}), cwd, 300)

    def output(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def start(self, host, *words):
        with (self.cluster.folder / "daemons.log").open("a") as log:
            env = os.environ | self.environment
            return subprocess.Popen(self.on(host, *words), env=env, stdout=log, stderr=log)

    def log(self):
        return (self.cluster.folder / "daemons.log").read_text()

    def kill_everything(self):
        """Slurm's step daemons leave their parents, but not the namespace."""
        for host in ["head", *NODES]:
            for pid in launching.run(
                ["ip", "netns", "pids", self.cluster.prefix + host]
            ).stdout.split():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)


@contextlib.contextmanager
def started():
    with hosts.cluster() as cluster:
        slurm, folder = Slurm(cluster), cluster.folder
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        # The other kind would ask the machine's systemd for a cgroup. This one is never used.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(64))
        files = {
            "key-file": "key",
            "socket": "munge.socket",
            "pid-file": "m.pid",
            "seed-file": "seed",
        }
        flags = [f"--{flag}={folder / name}" for flag, name in files.items()]
        daemons = [slurm.start("head", "munged", "--foreground", "--force", *flags)]
        try:
            wait_for((folder / "munge.socket").exists, slurm.log)
            daemons.append(slurm.start("head", "slurmctld", "-D"))
            for node, cpu in zip(NODES, sorted(os.sched_getaffinity(0)) * 2, strict=False):
                (folder / f"tmp-{node}").mkdir()
                daemons.append(slurm.start(node, "taskset", "-c", cpu, "slurmd", "-D", "-N", node))
            wait_for(lambda: slurm.run("sinfo", "-ho", "%D %t").stdout == "2 idle\n", slurm.log)
            yield slurm
        finally:
            slurm.kill_everything()
            for daemon in daemons:
                daemon.wait()
