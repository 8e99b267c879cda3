"""The Debian package under a real systemd, booted in QEMU. booted.sh runs there."""

from clean_root import PACKAGES, SOURCE, CleanRoot
from harness import PROGRAMS, main


class BootTest(CleanRoot):
    def test_the_service(self):
        self.bring(*PACKAGES.glob("tracerd_*.deb"), PROGRAMS / "puppet")
        self.bring(SOURCE / "tests/system/booted.sh", SOURCE / "docs/service.md")
        self.apt("/srv/*.deb", "systemd-sysv", "linux-image-cloud-amd64", "curl", "jq", "sudo")
        self.inside("dpkg --purge tracerd && apt-get clean")
        self.run_program("mke2fs", "-q", "-t", "ext4", "-d", self.root, "disk", "2G")
        (kernel,), (initrd,) = self.root.glob("boot/vmlinuz-*"), self.root.glob("boot/initrd*")
        boot = "root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.wants=multi-user.target"
        boot += " systemd.mask=getty.target systemd.run=/srv/booted.sh"
        boot += (
            " systemd.run_success_action=poweroff-force systemd.run_failure_action=poweroff-force"
        )
        console = self.run_program(
            *("qemu-system-x86_64", "-m", "1G", "-nographic", "-no-reboot", "-nic", "none"),
            *("-drive", "file=disk,format=raw,if=virtio", "-kernel", kernel, "-initrd", initrd),
            *("-append", boot),
            input="",
            timeout=900,
            errors="replace",
        ).stdout
        self.assertTrue("\nALL PASSED" in console, console[-6000:])


main()
