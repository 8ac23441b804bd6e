"""Tables of rows, places, agents and links: their fields, and calls of rules on them."""

import math
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from ctypes import byref
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import native
from .declarations import Rule, type_dtype
from .values import Array, Error, axes, by_name, fill, known, numeric, real, text, whole

if TYPE_CHECKING:
    import networkx
    import pandas

    from .simulation import Simulation

# Python sees Ctrl-C only between calls into C, so steps are taken in spells of about this long.
SPELL_SECONDS = 0.25

# What a step costs may have changed since the last call, so a first spell has at most so many. No
# more than these are ever fused.
FIRST_SPELL_STEPS = 64

ALL_EVENTS = 2**63 - 1


class Table:
    """Rows, and what all tables share. table["field"] is a copy, so assign to change a field."""

    def __init__(
        self, sim: "Simulation", make: Any, type: str, name: str | None, desc: Any
    ) -> None:
        address = sim.model.addresses[known(type, sim.model.types, "type")]
        self.sim, self.name = sim, type if name is None else name
        self.dtype = type_dtype(address, on_grid=isinstance(self, Places))
        self.fields: tuple[str, ...] = self.dtype.names or ()

        self._c = sim._c
        self._columns = {field: self.dtype[field] for field in self.fields}
        self._paces: dict[Rule, int] = {}  # the steps that fill a spell, as last measured
        if isinstance(self, Agents):
            self._columns["id"] = np.dtype(np.uint64)

        desc.name = text(self.name, "name")
        with sim._lock:
            self._handle, self._era = sim._get(make, sim._handle, address, byref(desc)), sim._era

    def _ask(self, function: Any, *arguments: Any) -> Any:
        with self.sim._lock:
            return self.sim._ask(function, self.sim._handle_of(self, "it"), *arguments)

    def _do(self, function: Any, *arguments: Any) -> None:
        with self.sim._lock:
            if self._ask(function, *arguments):
                raise self.sim._failure()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {', '.join(self.fields)}>"

    def __len__(self) -> int:
        return int(self._ask(self._c.count))

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self),)

    # Rules

    def call(
        self,
        rule: str,
        steps: int | None = None,
        *,
        params: Any = None,
        radius: float = 0,
        nearest: int = 0,
        reach: float = 0,
        until: float | None = None,
        using: Sequence["Table"] = (),
        inputs: Mapping[str, Any] | None = None,
    ) -> dict[str, Array]:
        """Runs a rule, as abm_call has it, and gives the array of each ABM_OUTPUT by name.

        `steps` defaults to 1, or for events to all that are due by `until`. `using` is
        abm_call.with. `inputs` has an array for each ABM_INPUT. Ctrl-C stops it after a whole step.
        """
        sim, found = self.sim, self.sim._rule(rule)
        if found.time_field and steps is None and until is None:
            raise Error(f"rule {rule} has events, so it needs `until`, or `steps` to count them")
        if steps is None:
            steps = ALL_EVENTS if found.time_field else 1

        call = native.Call(found.pack(params), whole(steps, "steps"), real(radius, "radius"))
        call.nearest = whole(nearest, "nearest", 31)
        call.reach = real(reach, "reach")
        if until is not None:  # to abm.h, 0 means no limit
            call.until = real(until, "until") or sys.float_info.min

        if not isinstance(using, (list, tuple)) or len(using) > 4:
            raise Error(f"using must be a list of up to 4 tables, not {using!r}")

        with sim._lock:
            for k, table in enumerate(using):
                getattr(call, "with")[k] = sim._handle_of(table, "each of `using`")
            if found.inputs or inputs is not None:
                sim._give_inputs(found, inputs, len(self))

            outputs = {name: np.zeros(self.shape, dtype) for name, dtype in found.outputs.items()}
            for name, array in outputs.items():
                sim._put_buffer(name, array)

            if found.time_field:
                self._run_events(found, found.time_field, call)
            else:
                for _ in self._spells(found, call, FIRST_SPELL_STEPS):
                    pass

            for name, array in outputs.items():
                sim._read_buffer(name, array)
        return outputs

    def _spells(self, rule: Rule, call: Any, first: int) -> Iterator[None]:
        """Takes call.steps a spell at a time. The caller may stop between two."""
        left, spell = call.steps, min(self._paces.get(rule, 1), first)
        while left:
            call.steps = min(spell, left)
            left -= call.steps

            start = time.perf_counter()
            self._do(self._c.call_all, rule.address, byref(call))
            if left:
                self.sim.finish()
            seconds = max(time.perf_counter() - start, 1e-6)

            yield
            self._paces[rule] = spell = math.ceil(call.steps * SPELL_SECONDS / seconds)

    def _run_events(self, rule: Rule, field: str, call: Any) -> None:
        """abm.h notices that time stands still only in a call with no limit on its events."""
        patience = math.inf if call.steps < ALL_EVENTS else 2**20 + 64 * len(self)
        taken, clock, stalled = self.steps_taken(rule.name), None, 0

        for _ in self._spells(rule, call, ALL_EVENTS):
            taken += call.steps
            if self.steps_taken(rule.name) < taken:
                return

            earlier, clock = clock, self.reduce(field)["min"]
            stalled = stalled + call.steps if clock == earlier else 0
            if stalled > patience:
                raise Error(f"rule {rule.name} never gets past the time {clock}: raise me->{field}")

    def steps_taken(self, rule: str) -> int:
        return int(self._ask(self._c.steps_taken, self.sim._rule(rule).address))

    # Whole fields

    def _blank(self, field: str) -> Array:
        is_past = isinstance(self, Places) and isinstance(field, str)
        name = field.removeprefix("past.") if is_past else field
        return np.zeros(self.shape, self._columns[known(name, self._columns, "field")])

    def __getitem__(self, field: str) -> Array:
        with self.sim._lock:
            array = self._blank(field)
            self._do(self._c.read, field.encode(), 0, len(self), array.ctypes.data)
        return array

    def __setitem__(self, field: str, values: ArrayLike) -> None:
        with self.sim._lock:
            count, array = len(self), fill(self._blank(field), values, f"{self.name}.{field}")
            self._do(self._c.write, field.encode(), 0, count, array.ctypes.data)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row a member, indexed by id, by coordinates or by number."""
        import pandas

        with self.sim._lock:
            arrays = {name: self[name].reshape(-1, *self.dtype[name].shape) for name in self.fields}
            columns = {name: list(x) if x.ndim > 1 else x for name, x in arrays.items()}
            return pandas.DataFrame(columns, index=self._index(pandas))

    def _index(self, pandas: Any) -> Any:
        return pandas.RangeIndex(len(self))

    def reduce(self, field: str) -> dict[str, Any]:
        """The count, nonzero, sum, min, max and mean of a field, found on the device, exactly."""
        summary = native.Summary()
        self._do(self._c.reduce, text(field, "field"), byref(summary))

        found = native.as_dict(summary)
        found["mean"] = summary.sum / summary.count if summary.count else math.nan
        dtype = self._columns[field].base
        for name in ("sum", "min", "max"):
            integer = found.pop(f"i{name}")
            if dtype.kind != "f":  # a double would round it, but knows how often it has wrapped
                found[name] = integer + round((found[name] - integer) / 2**64) * 2**64
        return found

    def histogram(self, field: str, low: float, high: float, bins: int) -> Array:
        counts = np.zeros(whole(bins, "bins", 31), np.int64)
        limits = real(low, "low"), real(high, "high")
        self._do(self._c.histogram, text(field, "field"), *limits, len(counts), counts.ctypes.data)
        return counts

    def rank_by(self, by: str, to: str) -> None:
        self._do(self._c.rank_by, text(by, "by"), text(to, "to"))

    def sort(self, field: str) -> None:
        self._do(self._c.sort, text(field, "field"), 0)

    def scan(self, field: str, to: str) -> None:
        self._do(self._c.scan, text(field, "field"), text(to, "to"))

    def compact(self, field: str) -> None:
        self._do(self._c.compact, text(field, "field"))

    # A few members

    def _key(self, key: Any) -> int:
        return whole(key, "a key", 64)

    def __contains__(self, key: Any) -> bool:
        return bool(self._ask(self._c.contains, self._key(key)))

    def get(self, key: Any) -> dict[str, Any]:
        """One member's fields, by a row's number, an agent's id or a place's (x, y, z)."""
        member = np.zeros((), self.dtype)
        self._do(self._c.get, self._key(key), member.ctypes.data)
        return {name: member[name].tolist() for name in self.fields}

    def set(self, key: Any, /, **fields: Any) -> None:
        """Changes some fields of one member. This can move an agent that is on places."""
        with self.sim._lock:
            member = fill(np.zeros((), self.dtype), self.get(key) | fields, self.name)
            self._do(self._c.set, self._key(key), member.ctypes.data)

    def _structs(self, given: Mapping[str, Any], count: int = 1) -> Array:
        """A field has a value for each member, or one for them all, or else is 0."""
        arrays = {known(name, self.fields, "field"): numeric(given[name], name) for name in given}
        lengths = [len(x) for name, x in arrays.items() if x.ndim > self.dtype[name].ndim]
        structs = np.zeros(lengths[0] if lengths else count, self.dtype)

        for name, array in arrays.items():
            if array.shape == self.dtype[name].shape:
                array = np.broadcast_to(array, structs[name].shape)
            fill(structs[name], array, f"{self.name}.{name}")
        return structs

    def insert(self, members: Any = None, /, **fields: Any) -> Array:
        """Appends members, from a dict, a DataFrame or keywords, and gives their keys.

        Agents may bring their own "id".
        """
        given = {**({} if members is None else by_name(members, "the members")), **fields}
        ids = given.pop("id", None) if isinstance(self, Agents) else None
        default_count = int(members is None or bool(given)) if ids is None else np.size(ids)

        structs = self._structs(given, default_count)
        keys = fill(np.zeros(len(structs), np.uint64), 0 if ids is None else ids, "id")
        insert = self._c.insert if ids is None else self._c.insert_as
        self._do(insert, structs.ctypes.data, len(structs), keys.ctypes.data)
        return keys


class Places(Table):
    def __init__(
        self, sim: "Simulation", type: str, name: str | None, desc: Any, size: tuple[int, ...]
    ) -> None:
        super().__init__(sim, sim._c.make_places, type, name, desc)
        self._size = size

    @property
    def shape(self) -> tuple[int, ...]:
        return self._size[::-1]

    def _key(self, key: Any) -> int:
        if not isinstance(key, (tuple, list)):
            return super()._key(key)

        at = [whole(coordinate, "a coordinate") for coordinate in key]
        if len(at) != len(self._size) or any(np.greater_equal(at, self._size)):
            raise Error(f'there is no place {key} in "{self.name}", whose size is {self._size}')
        return int(np.ravel_multi_index(at[::-1], self.shape))

    def _index(self, pandas: Any) -> Any:
        names = ["z", "y", "x"][-len(self.shape) :]
        return pandas.MultiIndex.from_product([range(side) for side in self.shape], names=names)


class Agents(Table):
    """Their arrays are in order of the read-only field "id"."""

    def _index(self, pandas: Any) -> Any:
        return pandas.Index(self["id"], name="id")

    def _find(self, function: Any, *arguments: float) -> Array:
        with self.sim._lock:
            if (count := self._ask(function, *arguments, None, 0)) < 0:
                raise self.sim._failure()

            ids = np.zeros(count, np.uint64)
            if self._ask(function, *arguments, ids.ctypes.data, count) < 0:
                raise self.sim._failure()
        return ids

    def find_born(self) -> Array:
        """The ids of those whom the last manage_all added."""
        return self._find(self._c.find_born)

    def find_died(self) -> Array:
        """The ids of those whom the last manage_all took away."""
        return self._find(self._c.find_died)

    def find_near(self, point: Sequence[float], radius: float) -> Array:
        x, y, z, *_ = *(real(value, "point") for value in axes(point, "point")), 0, 0, 0
        return self._find(self._c.find_near, x, y, z, real(radius, "radius"))

    def remove(self, ids: ArrayLike) -> None:
        """Removes one agent or many: all, or none if an id is unknown."""
        keys = dict.fromkeys(self._key(key) for key in numeric(ids, "ids").ravel().tolist())
        with self.sim._lock:
            for key in keys:
                if key not in self:
                    raise Error(f'"{self.name}" has no agent with the id {key}')
            for key in keys:
                self._do(self._c.remove, key)


class Links(Table):
    """Rows whose fields "from" and "to" are ids of agents."""

    def __init__(
        self, sim: "Simulation", type: str, name: str | None, desc: Any, ends: tuple[Agents, Agents]
    ) -> None:
        super().__init__(sim, sim._c.make_links, type, name, desc)
        self._kinds = ends[:1] if ends[0] is ends[1] else ends
        self.directed = bool(desc.is_directed) or len(self._kinds) == 2
        self.repeats = bool(desc.allows_repeats)

    def remove(self, sources: ArrayLike, targets: ArrayLike) -> None:
        structs = self._structs({"from": sources, "to": targets})
        self._do(self._c.remove_links, structs.ctypes.data, len(structs))

    def to_networkx(self) -> "networkx.Graph[int]":
        """The nodes are the agents' ids. Fields become attributes of nodes and edges."""
        import networkx

        kind = f"{'Multi' * self.repeats}{'Di' * self.directed}Graph"
        graph: networkx.Graph[int] = getattr(networkx, kind)()

        with self.sim._lock:
            for agents in self._kinds:
                graph.add_nodes_from((row.pop("id"), row) for row in records(agents))
            graph.add_edges_from((row.pop("from"), row.pop("to"), row) for row in records(self))
        return graph

    def from_networkx(
        self, graph: "networkx.Graph[Any]", ids: Mapping[Any, int] | None = None
    ) -> None:
        """Adds a graph's edges, with the attributes that are fields. An undirected edge becomes
        two directed links. The nodes are agents' ids, or else `ids` has the id of each."""
        if not hasattr(graph, "edges"):
            raise Error(f"a NetworkX graph is needed, not {graph!r:.80}")
        if self.directed and len(self._kinds) == 1 and not graph.is_directed():
            graph = graph.to_directed()

        edges = list(graph.edges(data=True))
        columns = {}
        for name in self.fields:
            zero = np.zeros((), self.dtype[name]).tolist()
            columns[name] = [attributes.get(name, zero) for _, _, attributes in edges]

        try:
            for k, end in enumerate(("from", "to")):
                columns[end] = [edge[k] if ids is None else ids[edge[k]] for edge in edges]
        except LookupError as cause:
            raise Error(f"ids lacks one of the graph's nodes: {cause}") from None

        if edges:
            self.insert(columns)


def records(table: Table) -> Iterator[dict[str, Any]]:
    columns = [table[name].tolist() for name in table._columns]
    return (dict(zip(table._columns, row, strict=True)) for row in zip(*columns, strict=True))
