"""A fresh Debian 12 in a directory. It takes root, and the network for Debian's packages."""

import os
import subprocess
from pathlib import Path

from harness import Case

SOURCE = Path(__file__).resolve().parents[2]
PACKAGES = SOURCE / "dist"
MOUNTS = (
    'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys"'
)


class CleanRoot(Case):
    def setUp(self):
        super().setUp()
        self.root = self.dir / "root"
        self.env = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive"}
        self.env |= {key: value for key, value in os.environ.items() if key.endswith("_proxy")}
        self.run_program("debootstrap", "--variant=minbase", "bookworm", self.root)
        self.inside("useradd --create-home someone && apt-get update")

    def inside(self, script, user="root", timeout=900):
        """Its mounts and processes end with it."""
        shell = f'{MOUNTS} && exec chroot "$0" runuser -u {user} -- bash -euo pipefail -c "cd; $1"'
        command = [
            "unshare",
            "--mount",
            "--pid",
            "--kill-child",
            "sh",
            "-c",
            shell,
            self.root,
            script,
        ]
        return self.run_program(*command, timeout=timeout, stdin=subprocess.DEVNULL).stdout

    def apt(self, *packages):
        self.inside(f"apt-get install -y --no-install-recommends {' '.join(packages)}")

    def bring(self, *paths):
        self.run_program("cp", "-R", *paths, self.root / "srv")
