"""The crowd's table of behaviours, with the default parameters, over five seeds.

    crowd_table.py PROGRAM     prints the figures, and exits 1 if one is out of bounds
"""
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pedpy
import shapely
from scipy.spatial import KDTree

SCENES = Path("demos/crowd/scenes")
SEEDS = range(1, 6)
RADIUS = 0.18
faults: list[str] = []


def run(scene: Path, seed: int, *flags: str) -> dict[str, float]:
    command = [sys.argv[1], "--scene", str(scene), "--seed", str(seed), "--json", "--threads", "1"]
    return json.loads(subprocess.check_output([*command, "--device", "cpu", *flags]))


def trace(scene: Path, seed: int, *flags: str) -> pedpy.TrajectoryData:
    run(scene, seed, "--out", str(scratch / "t.txt"), *flags)
    return pedpy.load_trajectory(trajectory_file=scratch / "t.txt")


def write(text: str) -> Path:
    (scratch / "s.scene").write_text(text)
    return scratch / "s.scene"


def seconds(scene: Path) -> np.ndarray:
    """NaN unless everyone arrives."""
    return np.array([run(scene, seed)["evacuation_seconds"] for seed in SEEDS], dtype=float)


def expect(what: str, figures: Iterable[float], low: float, high: float) -> None:
    values = np.array(list(figures))
    print(f"    {what}: {values.min():.3g} to {values.max():.3g}")
    if not np.all((low <= values) & (values <= high)):
        faults.append(f"{what} must be from {low:.3g} to {high:.3g}")


def corridor() -> None:
    expect("RiMEA 1, s", seconds(SCENES / "corridor.scene"), 26, 34)


def doors() -> None:
    ratios = seconds(SCENES / "two-doors.scene") / seconds(SCENES / "four-doors.scene")
    expect("RiMEA 9, two doors over four", ratios, 1.6, 2.4)


def exits() -> None:
    runs = [run(SCENES / "two-exits.scene", seed) for seed in SEEDS]
    expect("RiMEA 11, by the nearer exit", (r["exit_nearer"] for r in runs), 501, 1000)
    expect("RiMEA 11, by the farther", (r["exit_farther"] for r in runs), 100, 499)


def counterflow() -> None:
    scene = SCENES / "counterflow.scene"
    alone = write(scene.read_text().replace("people 50", "people 0"))
    expect("IMO 8, time over that with no counterflow", seconds(scene) / seconds(alone), 1.01, 9)


def flow(width: float, seed: int) -> float:
    """People a second past the middle of the neck, without the first and last tenth."""
    scene = write((SCENES / "bottleneck.scene").read_text().replace("0.6", str(width / 2)))
    paths = trace(scene, seed)
    line = pedpy.MeasurementLine([(11, -2), (11, 2)])
    frames = np.sort(pedpy.compute_n_t(traj_data=paths, measurement_line=line)[1].frame)
    return 160 * paths.frame_rate / (frames[180] - frames[20])


def bottleneck() -> None:
    widths = [0.8, 1, 1.2, 1.6, 2, 2.5]
    flows = np.array([[flow(width, seed) for seed in SEEDS] for width in widths])
    for width, row in zip(widths, flows):
        expect(f"flow at {width} m, a metre and second", row / width, 0.75 * 1.9, 1.25 * 1.9)
    expect("its rise from one width to the next", np.diff(flows, axis=0).flat, 0.01, 9)


def speed(density: float, seed: int) -> float:
    """Along a corridor 3 m wide, from 10 to 30 s, in a stretch that its ends have not disturbed."""
    scene = write(
        "plan POLYGON ((0 0, 200 0, 200 3, 0 3, 0 0))\narea a 0 0 120 3\narea b 199 0 200 3\n"
        f"people {round(360 * density)} in a goto b"
    )
    paths = trace(scene, seed, "--steps", "300", "--every", "20").data
    x = paths.pivot(index="frame", columns="id", values="x").to_numpy()[5:]
    return float(np.diff(x, axis=0)[(45 < x[:-1]) & (x[:-1] < 95)].mean() / 2)


def weidmann() -> None:
    for density in [0.5, 1, 2, 3, 4]:
        want = 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))
        speeds = (speed(density, seed) for seed in SEEDS)
        expect(f"m/s at {density} a square metre", speeds, want - 0.2, want + 0.2)


def clearances(scene: Path, paths: pd.DataFrame) -> tuple[float, float]:
    """The least distance from any stride to a wall, and between any two centres."""
    text = re.sub("#.*", "", scene.read_text())
    plan = shapely.from_wkt(text[text.index("plan") + 4 : text.rindex("))") + 2])
    parts = shapely.get_parts(plan)
    floor = shapely.union_all([shapely.Polygon(part.exterior) for part in parts])
    floor -= shapely.union_all([shapely.Polygon(hole) for part in parts for hole in part.interiors])
    walks = shapely.MultiLineString([walk[["x", "y"]].to_numpy() for _, walk in paths.groupby("id")])
    points = paths[["x", "y", "frame"]].to_numpy() * [1, 1, 9]  # frames lie far apart
    nearest = KDTree(points).query(points, k=2)[0][:, 1].min()
    return floor.boundary.distance(walks) * floor.contains(walks), nearest


def walls() -> None:
    for name in ["corner", "hairpin", "pillar", "head-on", "thin-wall", "counterflow"]:
        scene = SCENES / f"{name}.scene"
        expect(f"{name}, s until all arrive", seconds(scene), 1, 200)
        least = np.array([clearances(scene, trace(scene, s, "--every", "1").data) for s in SEEDS])
        expect(f"{name}, m from walls", least[:, 0], RADIUS - 0.02, 9)
        expect(f"{name}, m between centres", least[:, 1], RADIUS, 10)


with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder)
    for row in [corridor, doors, exits, counterflow, bottleneck, weidmann, walls]:
        row()
sys.exit("\n".join(faults) or None)
