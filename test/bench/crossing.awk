# A scene in which `n` people, at one a square metre, cross an open square in two streams.
BEGIN {
    side = sqrt(n); far = side + 20
    printf "plan POLYGON ((0 0, %f 0, %f %f, 0 %f, 0 0))\n", far, far, far, far
    printf "area start 0 0 %f %f\n", side, side
    printf "area east %f 0 %f %f\narea north 0 %f %f %f\n", far - 1, far, far, far - 1, far, far
    printf "people %d in start goto east\npeople %d in start goto north\n", n / 2, n / 2
}
