"""Fields, params, edits and graphs, each against what NumPy or NetworkX works out."""

import abm
import networkx
import numpy as np
import pandas
import pytest
from conftest import MILD, Orchard


def test_fields_have_their_shape_and_type(orchard: Orchard) -> None:
    trees, bees = orchard.trees, orchard.bees
    assert (trees["blossom"].shape, trees["blossom"].dtype) == ((20, 30), np.dtype("f4"))
    assert (trees["rings"].shape, trees["rings"].dtype) == ((20, 30, 3), np.dtype("i2"))
    assert bees["id"].tolist() == list(range(200))
    assert bees["mood"].tolist() == [0.1] * 200


def test_arrays_are_indexed_y_then_x(orchard: Orchard) -> None:
    blossom = np.arange(600).reshape(30, 20).T  # not contiguous, and not of floats
    orchard.trees["blossom"] = blossom
    assert orchard.trees.get((4, 7))["blossom"] == blossom[7, 4]

    orchard.trees.call("bloom", params=MILD | {"rate": 0})
    around = np.roll(blossom, 1, axis=1)[:-1] + blossom[1:]
    assert np.allclose(orchard.trees["blossom"][:-1], 0.4 * around)


def test_grid_of_bits_has_a_byte_a_place(orchard: Orchard) -> None:
    fence = orchard.sim.places("fence", size=(70, 2), edge="wrap")
    fence["post"] = posts = np.arange(140).reshape(2, 70) % 3 == 0
    fence.call("shift", steps=5)
    assert fence["post"].dtype == np.uint8
    assert np.array_equal(fence["post"], np.roll(posts, 5, axis=1))


def test_nested_params(orchard: Orchard) -> None:
    gusts = [{"dx": 1, "dy": 2}, {"dx": 3, "dy": -4}]
    rain = {"by": [[1, 2, 3], [4.5, 5, 6]]}
    orchard.trees.call(
        "blow", params={"kind": 1, "week": 2, "day": 200, "gusts": gusts, "rain": rain}
    )
    assert orchard.trees.get(0) == {"blossom": 4.5, "visits": 200, "rings": [0, 0, -4]}


def test_params_pack_alike_the_quick_way_and_the_slow(model: abm.Model) -> None:
    rule = model.rules["bloom"]
    assert rule.pack(MILD) == rule.pack(MILD | {"age": 7.0}) == rule.pack(pandas.Series(MILD))


def test_steps_in_spells_equal_single_steps(model: abm.Model, orchard: Orchard) -> None:
    orchard.trees.call("bloom", steps=0, params=MILD)
    orchard.trees.call("bloom", steps=100, params=MILD)
    orchard.trees.call("bloom", steps=200, params=MILD)

    other = Orchard(model)
    for _ in range(300):
        other.trees.call("bloom", params=MILD)
    assert orchard.trees.steps_taken("bloom") == 300
    assert orchard.sim.hash() == other.sim.hash()


def test_rows_with_inputs_outputs_and_algorithms(orchard: Orchard) -> None:
    jars = orchard.sim.rows("jar", 4)
    results = jars.call("pour", inputs={"wind": {"dx": [0] * 4, "dy": [5, 0, -3, 1]}})
    assert results["spilt"].tolist() == [2.5, 0, -1.5, 0.5]

    jars.rank_by("weight", "total")
    assert jars["total"].tolist() == [3, 1, 0, 2]
    jars.compact("weight")
    jars.sort("weight")
    jars.scan("weight", "total")
    assert jars.to_pandas().to_dict("list") == {"weight": [-3, 1, 5], "total": [0, -3, -2]}

    others = orchard.sim.rows("jar", 1, name="others")
    others.call("copy", using=[jars])
    assert others["total"].tolist() == [-3]


def test_reductions_are_exact(orchard: Orchard) -> None:
    tags = [2**64 - 1 - k for k in range(200)]
    orchard.bees["tag"] = tags
    found = orchard.bees.reduce("tag")
    assert (found["sum"], found["min"], found["max"]) == (sum(tags), min(tags), max(tags))

    orchard.run(2)
    blossom = orchard.trees["blossom"].astype(float)
    assert orchard.trees.reduce("blossom")["mean"] == pytest.approx(blossom.mean())
    assert np.array_equal(
        orchard.trees.histogram("blossom", 0, 4, 8), np.histogram(blossom, 8, (0, 4))[0]
    )


def test_births_and_deaths(orchard: Orchard) -> None:
    bees = orchard.bees
    bees["nectar"] = np.arange(200) % 2
    bees.call("forage", params=MILD | {"mood": 3})
    births, deaths = orchard.sim.manage_all()

    assert deaths == 100 and bees.find_died().tolist() == list(range(0, 200, 2))
    assert births > 0 and bees.find_born().tolist() == bees["id"][bees["mood"] == 3].tolist()


def test_edits(orchard: Orchard) -> None:
    bees = orchard.bees
    bees.remove(np.arange(198))
    assert bees.insert(x=[1, 2], y=19, nectar=8).tolist() == [200, 201]
    assert bees.insert(pandas.DataFrame({"id": [900], "x": [3]})).tolist() == [900]
    assert bees.insert([]).size == 0

    bees.set(201, x=4, mood=0.25)
    assert bees.get(201) == {"x": 4, "y": 19, "nectar": 8, "mood": 0.25, "tag": 0}
    assert 201 in bees.find_near((4, 18), 1) and 200 not in bees.find_near((4, 18), 1)
    assert (5 in bees, 900 in bees, len(bees), len(orchard.dances)) == (False, True, 5, 0)


def test_data_frames(orchard: Orchard) -> None:
    orchard.run(3)
    frame = orchard.trees.to_pandas().reset_index().set_index(["x", "y"])
    assert frame.loc[(4, 7), "blossom"] == orchard.trees["blossom"][7, 4]
    assert list(frame["rings"][4, 7]) == [0, 7, 0]

    key = orchard.bees["id"][-1]
    assert orchard.bees.to_pandas().loc[key].to_dict() == orchard.bees.get(key)


@pytest.mark.parametrize("kind", ["Graph", "DiGraph", "MultiGraph", "MultiDiGraph"])
def test_graphs_go_both_ways(model: abm.Model, kind: str) -> None:
    graph = getattr(networkx, kind)(networkx.gnm_random_graph(12, 30, seed=1, directed=True))
    graph.add_edges_from([(3, 1), (3, 1)])
    for k, (*_, attributes) in enumerate(graph.edges(data=True)):
        attributes["vigour"] = k / 2

    with model.open(device="cpu") as sim:
        bees = sim.agents("bee", 13, places=sim.places("tree", size=(4, 4)))
        dances = sim.links("dance", bees, directed="Di" in kind, repeats="Multi" in kind)
        dances.from_networkx(graph)
        back = dances.to_networkx()

        assert type(back) is type(graph) and back.nodes[12] == bees.get(12)
        assert networkx.to_dict_of_dicts(back) == networkx.to_dict_of_dicts(graph) | {12: {}}


def test_graph_with_labels(orchard: Orchard) -> None:
    dances = orchard.dances
    dances.remove([1, 2], [0, 5])
    dances.from_networkx(networkx.Graph([("Ann", "Bo")]), ids={"Ann": 9, "Bo": 4})
    assert (dances["from"].tolist(), dances["to"].tolist()) == ([1, 4], [2, 9])


def test_profile(model: abm.Model) -> None:
    orchard = Orchard(model, profile=True)
    orchard.run(4)
    costs = {cost["name"]: cost for cost in orchard.sim.profile()}
    assert costs["forage"]["calls"] == 4 and costs["bloom"]["seconds"] > 0
