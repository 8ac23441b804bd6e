"""The seconds that Devito takes over the wave demo's pond: devito_peer.py SIDE STEPS

Devito compiles for this very processor with fast maths, so it fuses multiplies with adds, flushes
denormals to zero and promises no particular bits. It keeps three arrays, where the demo has two.
"""
import sys
import time

from devito import Eq, Grid, Operator, TimeFunction, configuration, solve

COURANT = 0.05


def seconds(side: int, steps: int) -> float:
    configuration["language"] = "openmp"
    configuration["log-level"] = "ERROR"
    grid = Grid(shape=(side, side), extent=(side - 1, side - 1))
    z = TimeFunction(name="z", grid=grid, time_order=2, space_order=2)
    middle = slice(2 * side // 5 + 1, -(-3 * side // 5))
    z.data[:, middle, middle] = 20
    ripple = Operator(Eq(z.forward, solve(z.dt2 - z.laplace, z.forward), subdomain=grid.interior))
    ripple.apply(time_m=1, time_M=1, dt=COURANT)  # compiles
    start = time.perf_counter()
    ripple.apply(time_m=2, time_M=steps + 1, dt=COURANT)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(seconds(int(sys.argv[1]), int(sys.argv[2])))
