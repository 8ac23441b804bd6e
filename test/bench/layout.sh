# Four layouts of a growing struct, on both back ends. A rule should be within 5% of the columns.
. test/test.sh

demo test/bench/layout cpu || exit
if need_opencl; then demo test/bench/layout opencl; fi
