# A model of the lattice gas on many ranks, from one rank's measured `rate` on `side` by `side` nodes.
#
# A round of k steps sends each neighbour k rows of six bits a node, in one message, and computes
# k - 1 ghost rows a step twice, on average. The interior hides the messages for as long as it takes.
# The network's figures are assumed, and noise between ranks, which grows with their number, is not
# modelled: that is why weak scaling is flat.
function efficiency(rows, k, speed, latency, bandwidth, overlap,    row, message, inner, all) {
    row = side / speed
    message = latency + 2 * k * side * 6 / 8 / bandwidth
    all = k * (rows + k - 1) * row
    inner = overlap && rows > k + 1 ? k * (rows - k - 1) * row : 0
    return k * rows * row / (all + (message > inner ? message - inner : 0))
}

# The steps a round that abm.h chooses for a slab.
function depth(rows) { return rows < 48 ? 1 : rows > 48 * 32 ? 32 : int(rows / 48) }

function percent(rows, latency, bandwidth) {
    return 100 * efficiency(rows, depth(rows), rate, latency, bandwidth, 1)
}

BEGIN {
    printf "PROJECTION, not a measurement, from %.1f Gnodes/s a rank\n", rate / 1e9
    printf "%5s %21s %21s\n", "", "2 us and 10 GB/s", "50 us and 1 GB/s"
    printf "%5s %10s %10s %10s %10s\n", "ranks", "strong", "weak", "strong", "weak"
    for (ranks = 4; ranks <= 1024; ranks *= 4)
        printf "%5d %9.0f%% %9.1f%% %9.0f%% %9.1f%%\n", ranks,
            percent(side / ranks, 2e-6, 1e10), percent(side, 2e-6, 1e10),
            percent(side / ranks, 5e-5, 1e9), percent(side, 5e-5, 1e9)
    printf "Szkoda, Koza and Tykierko measured almost linear weak scaling to 400 Gnodes/s on 16 GPUs.\n"
    printf "For 25 Gnodes/s a GPU, a message a step and no overlap, and assuming this lattice,\n"
    printf "30 us and 3 GB/s, the model gives %.1f%%.\n", 100 * efficiency(side, 1, 25e9, 3e-5, 3e9, 0)
}
