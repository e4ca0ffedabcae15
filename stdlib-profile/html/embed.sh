#!/bin/sh
# Usage: embed.sh STYLE BODY SCRIPT...
# Writes the C strings that page_parts.h declares.
set -eu

embed() {
    echo "const char $1[] = {"
    shift
    cat "$@" | od -An -v -tx1 | sed "s/[0-9a-f][0-9a-f]/'\\\\x&',/g"
    echo '0};'
}

echo '#include "stdlib-profile/html/page_parts.h"'
embed PAGE_STYLE "$1"
embed PAGE_BODY "$2"
shift 2
embed PAGE_SCRIPT "$@"
