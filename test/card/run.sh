#!/bin/sh
# Usage, from the repository root: sh test/card/run.sh COMMAND...
# Builds the card as $BUILD/card.so and runs a command on it. Fails if the command does, or if any
# process made a mistake on the card.
set -e
mkdir -p "${BUILD:-build}"
library=$(cd "${BUILD:-build}" && pwd)/card.so
if [ ! -e "$library" ] || [ -n "$(find test/card -newer "$library")" ]; then
    ${CC:-cc} -I. ${CFLAGS:--O2 -Wall -Wextra} -shared -fPIC -fvisibility=hidden \
        -Wl,-Bsymbolic,-z,nodelete test/card/*.c -o "$library.$$" -pthread -ldl
    mv "$library.$$" "$library"
fi
log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
ABM_OPENCL_LIBRARY=$library CARD_LOG=$log "$@" || status=$?
[ -s "$log" ] || exit $status
cat "$log" >&2
exit 70
