# The docs against the source. test/slow/classroom.sh compiles and runs the classroom's pages, and
# test/slow/header.sh the example at the top of abm.h.
. test/test.sh
pages=$(find demos/classroom -name '*.md')

# c_block N: the Nth block of C in the README.
c_block() { awk -v n="$1" '/^```/ { on = /^```c$/ && ++seen == n; next } on' README.md; }

# test/hello.sh runs these two files.
the_readme_shows_hello_as_it_is() {
    c_block 1 | quietly diff - kernels/hello.cl
    c_block 2 | quietly diff - demos/hello.c
}

every_name_in_the_classroom_exists() {
    names=$(cat $pages | tr -c 'A-Za-z0-9_' '\n' | grep -i '^abm_' | sort -u)
    [ -n "$names" ] || fail "no names"
    for name in $names; do grep -q -w "$name" abm.h || fail "$name is not in abm.h"; done
}

every_link_in_the_classroom_leads_to_a_file() {
    for page in $pages; do
        for link in $(tr ']' '\n' <"$page" | sed -n 's/^(\([^)#]*\).*/\1/p'); do
            [ -e "${page%/*}/$link" ] || fail "$page: $link"
        done
    done
}

abm_threads_sets_the_default() {
    (export ABM_THREADS=1025 && demo hello) 2>&1 | grep -q ABM_THREADS || fail "1025 is taken"
    (export ABM_THREADS=1 && demo hello) | grep -q O || fail "1 is refused"
}

run abm_threads_sets_the_default
run the_readme_shows_hello_as_it_is
run every_name_in_the_classroom_exists
run every_link_in_the_classroom_leads_to_a_file
summary
