#!/bin/sh
# Writes the C table `embedded_files` for the files named.
set -eu
echo '#include "runtime/vm/source.h"'
number=0
for file; do
    number=$((number + 1))
    echo "static const char text${number}[] = \"\""
    sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
    echo ';'
done
echo 'const EmbeddedFile embedded_files[] = {'
number=0
for file; do
    number=$((number + 1))
    echo "{\"${file##*/}\", text$number, sizeof text$number - 1},"
done
echo '{0}};'
