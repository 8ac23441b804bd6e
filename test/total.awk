# Prints the tests' logs and adds up their tallies. Under CI a skip is a failure.
{ sub(/\r$/, "") }
$1 == "tally" { passed += $2; failed += $3; skipped += $4; next }
/^[0-9]+ errors? generated\.$/ { next } # a driver compiling a rule that is meant to fail
{ print }
END {
    if (ci != "") { failed += skipped; skipped = 0 }
    printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
    exit failed > 0 || passed == 0
}
