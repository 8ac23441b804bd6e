# For run.sh: builds the writer once, the runtime and the player once a compiler, and each model.
# A folder's name holds a checksum of all that went into it, so nothing stale is ever used.
OUT=${BUILD:-build}/generate
GCC=${GCC:-gcc} CLANG=${CLANG:-clang} MPICC=${MPICC:-mpicc}

compiler_of() {
    case $1 in
    judge | O0) echo "$GCC -O0" ;;
    gcc) echo "$GCC -O2" ;;
    clang) echo "$CLANG -O2" ;;
    asan) echo "$CLANG -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all" ;;
    mpi) echo "$MPICC -O1 -DABM_MPI -DABM_ONLY_VECTOR=0" ;; # at -O0 nothing is proven of a rule
    esac
}

header_of() { if [ "$1" = judge ]; then echo "$judge"; else echo abm.h; fi; }

# compile BUILD ARGUMENTS...: the build's own copy of abm.h is found first.
compile() { $(compiler_of "$1") -I"${folders[$1]}" -I. "${@:2}"; }

# fresh_folder NAME TEXT FILES...: prints the folder for those inputs, and deletes older ones.
fresh_folder() {
    local sum folder
    sum=$({ echo "$2" && cat "${@:3}"; } | cksum)
    folder=$OUT/$1.${sum%% *}
    [ -d "$folder" ] || rm -rf "${OUT:?}/$1".*
    mkdir -p "$folder" && echo "$folder"
}

build_writer() {
    models=$(fresh_folder models "$avoid" $HERE/*.[ch] $HERE/writer/*) || return
    [ -x "$models/writer" ] || $GCC -I. $HERE/dice.c $HERE/writer/*.c -o "$models/writer"
}

declare -A folders

build_player() {
    local header folder
    header=$(header_of "$1")
    folder=$(fresh_folder "$1" "$models $($(compiler_of "$1") --version) $(compiler_of "$1")" \
        "$header" $HERE/player/* $HERE/*.sh) || return
    folders[$1]=$folder
    [ ! -e "$folder/ready" ] || return 0

    cp "$header" "$folder/abm.h"
    compile "$1" -DABM_IMPLEMENTATION -DABM_ASSERTS -c -x c "$folder/abm.h" -o "$folder/abm.o" ||
        return
    for source in $HERE/dice.c $HERE/player/*.c; do
        compile "$1" -O1 -ffp-contract=off -c "$source" -o "$folder/$(basename "$source" .c).o" ||
            return
    done
    touch "$folder/ready"
}

# build_model BUILD SEED
build_model() {
    local program=${folders[$1]}/model$2 judges=${folders[judge]}/model$2
    [ "$1 $judge" != 'O0 abm.h' ] || [ ! -x "$judges" ] || cp "$judges" "$program" # the same build
    [ -x "$program" ] ||
        compile "$1" -w "$models/model$2.c" "${folders[$1]}"/*.o -o "$program" -lm -pthread -ldl
}
