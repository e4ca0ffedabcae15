#!/bin/sh
# Prints "URI SUITE" for each of this machine's apt sources that is its own release, or that release's updates.
set -eu

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # apt fills these in
apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' 'Created-By: Packages' |
    grep " $release\(-security\|-updates\)\?$" | awk '!seen[$0]++'
