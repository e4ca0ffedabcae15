#!/bin/sh
# Usage: enter.sh ROOT USER SCRIPT
# Runs SCRIPT inside ROOT, from USER's home. Run it as root in new mount and PID namespaces, with which the mounts
# and all that SCRIPT started go away.
set -eu

mount --bind "$1" "$1"
mount -t proc proc "$1/proc"
mount --rbind /sys "$1/sys"
mount --rbind /dev "$1/dev"
# This shell stays as the first process, to collect orphans.
chroot "$1" /usr/bin/env -i /usr/sbin/runuser --login "$2" --command "set -e; $3"
exit
