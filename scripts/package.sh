#!/bin/sh
# Usage: package.sh VERSION STAGE DIRECTORY
# Makes a Debian package in DIRECTORY of what `make install PREFIX=/usr` staged, adding to STAGE on the way.
# Run it from the project's root, with SOURCE_DATE_EPOCH set.
set -eu
umask 022

version=$1
stage=$(realpath "$2")
directory=$3
documents=$stage/usr/share/doc/lapse
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# dpkg's tools read debian/control and debian/changelog in their working directory. The project has no mail address.
describe_source() {
    mkdir "$work/debian"
    cp scripts/debian/control "$work/debian"
    printf 'lapse (%s) unstable; urgency=medium\n\n  * See NEWS.gz.\n\n -- %s <>  %s\n' "$version" \
        "$(sed -n 's/^Maintainer: //p' scripts/debian/control)" "$(date -u -R -d "@$SOURCE_DATE_EPOCH")" \
        >"$work/debian/changelog"
}

add_documents() {
    install -D -m 644 LICENSE "$documents/copyright"
    install -D -m 644 -t "$documents/docs/examples" docs/examples/*
    install -m 644 -t "$documents/docs" docs/*.md docs/*.png
    install -m 644 -t "$documents" README.md "$work/debian/changelog"
    install -m 644 CHANGELOG.md "$documents/NEWS"
    gzip -9n "$documents/changelog" "$documents/NEWS" "$stage/usr/share/man/man1/lapse.1"
    install -D -m 644 scripts/debian/lintian-overrides "$stage/usr/share/lintian/overrides/lapse"
}

add_control_files() {
    mkdir "$stage/DEBIAN"
    echo 'activate-noawait ldconfig' >"$stage/DEBIAN/triggers"
    objdump -p "$stage/usr/lib/liblapse.so" |
        sed -n "s/ *SONAME *liblapse\.so\.\(.*\)/liblapse \1 lapse (>= $version)/p" >"$stage/DEBIAN/shlibs"
    (cd "$stage" && find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)
    # The JIT opens LLVM by itself, so no file of the package names it as a library that it needs.
    llvm=$(grep -a -o '/[[:alnum:]_./-]*/libLLVM[[:alnum:]_.-]*' "$stage/usr/bin/lapse" | head -n 1)
    llvm=${llvm:+$(dpkg-query --search "$llvm" | cut -d : -f 1)}
    (cd "$work" && find "$stage/usr/bin" "$stage/usr/lib" -type f \( -name lapse -o -name '*.so*' \) \
        -exec dpkg-shlibdeps --warnings=0 -xlapse {} + && dpkg-gencontrol -Vllvm="$llvm" -P"$stage")
}

describe_source
add_documents
add_control_files
package=$directory/lapse_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group --build "$stage" "$package" >/dev/null
echo "$package"
