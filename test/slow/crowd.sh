# The crowd's table of behaviours, measured with PedPy. PYTHON must have PyPI's pedpy.
. test/test.sh
python=${PYTHON:-python3}

every_behaviour_is_within_its_bounds() {
    "$python" -c 'import pedpy' 2>/dev/null || { skip "no pedpy for $python" && return; }
    "$python" test/slow/crowd_table.py "$BUILD/crowd$EXE" || fail "see above"
}

run every_behaviour_is_within_its_bounds
summary
