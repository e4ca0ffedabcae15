"""A new Debian system in a directory, whose one user has sudo, make and git and nothing else."""

import os
import shlex
import subprocess

from harness.process import ROOT

AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]
USER = "newcomer"


def on_host(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class System:
    def __init__(self, directory):
        self.directory = directory
        self.home = directory / "home" / USER

    def bootstrap(self):
        """Of this machine's release, from its apt sources and through its apt proxy."""
        sources = on_host("sh", ROOT / "scripts" / "debian-sources.sh").splitlines()
        archive, suite = min((source.split() for source in sources), key=lambda source: len(source[1]))
        proxy = on_host("apt-config", "dump", "--no-empty", "--format=%v", "Acquire::http::Proxy")
        proxy = proxy or os.environ.get("http_proxy", "")
        on_host(*AS_ROOT, "env", f"http_proxy={proxy}", "/usr/sbin/debootstrap", "--variant=minbase",
                "--include=sudo,make,git,ca-certificates", suite, self.directory, archive)
        for name, text in (("apt/sources.list", "\n".join(f"deb {source} main" for source in sources)),
                           ("apt/apt.conf.d/proxy", f'Acquire::http::Proxy "{proxy}";' if proxy else ""),
                           ("sudoers.d/user", f"{USER} ALL=(ALL) NOPASSWD: ALL")):
            self.run(f"echo {shlex.quote(text)} >/etc/{name}", user="root")
        on_host(*AS_ROOT, "cp", "/etc/hosts", self.directory / "etc")
        self.run(f"useradd --create-home {USER}; chmod 755 /home/{USER}", user="root")

    def copy(self, directory):
        on_host(*AS_ROOT, "cp", "-a", self.directory, directory)
        return System(directory)

    def receive(self, *paths):
        on_host(*AS_ROOT, "cp", "-r", *paths, self.home)
        self.run(f"chown -R {USER}: /home/{USER}", user="root")

    def run(self, script, user=USER, **streams):
        """Raises if the script fails."""
        return subprocess.run([*AS_ROOT, "unshare", "--mount", "--pid", "--fork", "--kill-child", "sh",
                               ROOT / "test" / "fresh" / "enter.sh", self.directory, user, script],
                              check=True, stdin=subprocess.DEVNULL, text=True, **streams).stdout

    def output_of(self, script):
        return self.run(script, stdout=subprocess.PIPE)

    def remove(self):
        on_host(*AS_ROOT, "rm", "-rf", "--one-file-system", self.directory)
