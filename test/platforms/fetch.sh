#!/bin/sh
# Usage: fetch.sh arm64|source DIRECTORY PACKAGE...
# Unpacks Debian's arm64 packages with all that they need, or the upstream source of packages, in DIRECTORY.
# apt works on lists of its own there, so this needs no privilege and changes nothing else.
set -eu

kind=$1
mkdir -p "$2"
directory=$(cd "$2" && pwd)
shift 2
state=$directory/apt
mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/sources"
: >"$state/status"

private_apt() {
    apt-get -qq -o Dir::State::Lists="$state/lists" -o Dir::State::Status="$state/status" -o Dir::Cache="$state" \
        -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/sources" \
        -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none -o Acquire::Retries=3 -o Debug::NoLocking=1 "$@"
}

# The machine's own Debian archive, as entries of one type.
list_sources() {
    sh scripts/debian-sources.sh | sed "s/.*/$1 [arch=arm64] & main/" >"$state/sources.list"
    private_apt update
}

echo "Fetching into $directory ($kind): $*"
case $kind in
arm64)
    list_sources deb
    private_apt install --download-only --no-install-recommends "$@"
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$directory"
    done
    # A link to an absolute path would lead out of the directory.
    find "$directory" -type l -lname '/*' | while read -r link; do
        ln -sfn "$directory$(readlink "$link")" "$link"
    done
    ;;
source)
    list_sources deb-src
    cd "$state"
    private_apt source --download-only "$@"
    for package in "$@"; do
        mkdir -p "$directory/$package"
        tar -xf "$package"_*.orig.tar.*z -C "$directory/$package" --strip-components=1
    done
    ;;
*) echo "usage: $0 arm64|source DIRECTORY PACKAGE..." >&2 && exit 2 ;;
esac
rm -r "$state"
