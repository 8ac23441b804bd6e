# replay PAGE: does in the current folder what a page tells its reader to do, and prints the
# page with the output of today. A fenced block is one of:
#   c, gnuplot   a file, if its first line is a comment that holds just the file's name
#   sh           commands that must succeed
#   console      commands after "$ ", each followed by what it prints
replay() {
    kind=
    while IFS= read -r line <&3; do
        case $kind:$line in
        :'```'?*) kind=${line#'```'} && : >"$tmp/block" ;;
        *:'```') end_block ;;
        console:'$ '*)
            printf '%s\n' "$line"
            eval "${line#'$ '}" </dev/null 2>&1
            continue
            ;;
        console:*) continue ;;
        ?*:*) printf '%s\n' "$line" >>"$tmp/block" ;;
        esac
        printf '%s\n' "$line"
    done 3<"$1"
}

end_block() {
    file=$(sed -n -E '1s,^(/\*|#) ([a-z_]+\.[a-z]+)( \*/)?$,\2,p' "$tmp/block")
    if [ "$kind" = sh ]; then
        (set -e && . "$tmp/block") 2>&1 >"$tmp/unread" </dev/null
        [ $? = 0 ] || echo "one of those commands failed"
    elif [ -n "$file" ]; then
        cp "$tmp/block" "$file"
    fi
    kind=
}
