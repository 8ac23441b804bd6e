# The stages of .ci/run, longest first. Each stops at its first failing command.
STAGES=(test slow tidy format)

STRICT='-std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror'

files() { find abm.h kernels demos test -type f | grep -E "$1" | sort; }

# with_gcc TARGET SETTINGS...: make, in the build that most stages share.
with_gcc() {
    make -k "$@" BUILD="$OUT/gcc" LOGS="$OUT/logs/${FUNCNAME[1]}" CC=gcc CFLAGS="-O2 $STRICT"
}

stage_test() { with_gcc test; }

stage_slow() {
    [ -x "$OUT/venv/bin/pip" ] || /usr/bin/python3 -m venv "$OUT/venv"
    "$OUT/venv/bin/pip" install -q --no-compile -r .ci/requirements.txt
    PATH=$OUT_PATH/venv/bin:$PATH with_gcc slow
}

stage_format() {
    local file status=0
    for file in $(files '\.(c|h|cl|cpp)$'); do
        clang-format --assume-filename=any.c <"$file" | cmp -s - "$file" ||
            { echo "$file is not as clang-format would have it" && status=1; }
    done
    return $status
}

stage_tidy() { clang-tidy --quiet $(files '\.c$') -- -I. -std=c99; }
