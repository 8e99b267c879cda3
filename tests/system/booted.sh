#!/usr/bin/env bash
# Runs in the machine that boot_test.py boots.
exec >/dev/console 2>&1
set -euxo pipefail
trap 'journalctl --no-pager -n 20 -u tracerd' ERR
cd /tmp

wait_for() {
  local deadline=$((SECONDS + 60))
  until "$@"; do ((SECONDS < deadline)) || return; sleep 0.1; done
}
has() { tracectl "${@:2}" --json | tee /dev/console | jq -e "$1"; }
main_pid() { systemctl show --value -p MainPID tracerd; }
stored() { (($(systemctl show --value -p NFileDescriptorStore tracerd) == $1)); }
as_someone() { runuser -u someone -- "$@"; }

dpkg -i /srv/tracerd_*.deb
systemctl is-active tracerd
[[ $(stat -c %U "/proc/$(main_pid)") == tracerd ]]
systemd-analyze security --threshold=20 tracerd | tail -1
(as_someone tracectl doctor || true) | grep 'problem *permissions'

# The manual's own commands.
printf 'metrics = 9464\n[session always]\n' >>/etc/tracerd.conf
# shellcheck disable=SC2016 # not an expansion
sed -n '/^```sh$/,/^```$/{/^```/d;p}' /srv/service.md | grep -v 'apt install' | USER=someone bash -ex
as_someone tracectl doctor

# disturb COMMAND...: one program exits, one is frozen and one starts while no daemon reads.
emitted=0
disturb() {
  local name frozen
  for name in leaving frozen; do
    rm -f $name.in $name.out && mkfifo $name.in $name.out
    setpriv --reuid someone /srv/puppet <$name.in >$name.out &
  done
  frozen=$!
  exec 3>leaving.in 4<leaving.out 5>frozen.in 6<frozen.out
  echo spans 500 >&3 && read -r <&4
  echo spans 500 >&5 && read -r <&6
  wait_for stored 5
  kill -STOP "$(main_pid)"
  echo spans 500 >&3 && read -r <&4
  echo spans 500 >&5 && read -r <&6
  exec 3>&-
  read -r <&4 || true
  kill -STOP $frozen
  echo spans 1000 | as_someone /srv/puppet
  "$@"
  wait_for has ".records == $((emitted += 6000)) and .losses == []" info always
  kill -KILL $frozen
  wait_for stored 1
}
disturb systemctl kill --signal=KILL tracerd
inode=$(stat -c %i /run/tracerd)
disturb dpkg -i /srv/tracerd_*.deb
[[ $(stat -c %i /run/tracerd) == "$inode" ]]

mkdir -p /etc/systemd/system/tracerd.service.d
printf '[Service]\nWatchdogSec=5s\nWatchdogSignal=KILL\n' >/etc/systemd/system/tracerd.service.d/quick.conf
systemctl daemon-reload
systemctl restart tracerd
restarted() { (($(systemctl show --value -p NRestarts tracerd) > 0)); }
disturb wait_for restarted

curl -s http://127.0.0.1:9464/metrics | grep "records_total{session=\"always\"} $emitted"
journalctl --no-pager -u tracerd -p info..info | grep 'tracerd\[[0-9]*\]: ready in /run/tracerd'
tracectl save always -o kept.trace
dpkg --purge tracerd
[[ $(systemctl is-active tracerd tracerd.socket | sort -u) == inactive ]]
dpkg -x /srv/tracerd_*.deb unpacked
PATH=$PWD/unpacked/usr/bin:$PATH has ".records == $emitted" info /var/lib/tracerd/sessions/always
echo ALL PASSED
