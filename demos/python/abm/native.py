"""abm.h's structs and functions, as ctypes needs them. A test holds the structs to the header."""

import ctypes
import functools
from ctypes import c_char, c_double, c_float, c_int, c_size_t
from ctypes import c_char_p as text
from ctypes import c_int64 as i64
from ctypes import c_uint64 as u64
from ctypes import c_void_p as pointer
from types import SimpleNamespace
from typing import Any

from .compiler import HEADER, system_compiler

# The names of the enums' values, in order.
SCALARS = ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8")
EDGES = ("fixed", "wrap", "mirror")
NEIGHBOURHOODS = ("moore", "von_neumann")
SPREADS = ("at_random", "evenly")

STRUCTS: dict[str, Any] = {}


def struct(c_name: str, /, **fields: Any) -> Any:
    STRUCTS[c_name] = type(c_name, (ctypes.Structure,), {"_fields_": list(fields.items())})
    return STRUCTS[c_name]


def as_dict(value: Any) -> dict[str, Any]:
    fields = ((name, getattr(value, name)) for name, _ in value._fields_)
    return {name: x.decode(errors="replace") if isinstance(x, bytes) else x for name, x in fields}


# fmt: off
Type = struct("abm_type", name=text, size=c_size_t, describe=pointer)
FieldInfo = struct("abm_field_info", name=text, scalar=c_int, length=c_int, offset=c_size_t,
                   is_bits=c_int)
Source = struct("abm_source", name=text, text=text)
Desc = struct("abm_desc", seed=u64, device=text, threads=c_int, vector=text, fuse=c_int,
              kernel_path=text, sources=ctypes.POINTER(Source), bandwidth=pointer,
              communicator=pointer, user=pointer, on_error=pointer, allocate=pointer,
              release=pointer, parallel_for=pointer, defines=text, time_kernels=c_int,
              profile=c_int)
DeviceInfo = struct("abm_device_info", name=c_char * 128, platform=c_char * 64, note=c_char * 256,
                    index=c_int, is_gpu=c_int, units=c_int, group=c_int, shares_memory=c_int,
                    has_doubles=c_int, same_bits=c_int, rank=c_int, ranks=c_int, memory=u64,
                    local_memory=u64)
RowsDesc = struct("abm_rows_desc", name=text, count=i64, scheme=c_int)
PlacesDesc = struct("abm_places_desc", name=text, size=c_int * 3, edge=c_int * 3, reach=c_int,
                    neighbourhood=c_int, offsets=pointer, offset_count=c_int, capacity=c_int,
                    low=c_float * 3, spacing=c_float, scheme=c_int)
AgentsDesc = struct("abm_agents_desc", name=text, count=i64, spread=c_int, init=pointer,
                    params=text, places=pointer, low=c_float * 3, size=c_float * 3,
                    edge=c_int * 3, reserve=i64, scheme=c_int)
LinksDesc = struct("abm_links_desc", name=text, **{"from": pointer}, to=pointer, is_directed=c_int,
                   allows_repeats=c_int, requests=i64, scheme=c_int)
BufferDesc = struct("abm_buffer_desc", name=text, size=c_size_t, data=pointer, scheme=c_int,
                    access=c_int, usage=c_double * 4)
Call = struct("abm_call", params=text, steps=i64, radius=c_float, nearest=c_int,
              **{"with": pointer * 4}, reach=c_float, until=c_double)
Changes = struct("abm_changes", births=i64, deaths=i64)
Summary = struct("abm_summary", count=i64, nonzero=i64, sum=c_double, min=c_double, max=c_double,
                 isum=i64, imin=i64, imax=i64)
Cost = struct("abm_timing", name=text, calls=i64, seconds=c_double)
Value = struct("abm_value", name=text, scalar=c_int, count=i64, data=pointer)
# fmt: on

# Each function's result, and then its parameters. Most give a status.
status = c_int
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "open": (status, pointer, pointer),
    "close": (None, pointer),
    "reset": (status, pointer, u64),
    "message": (text, pointer),
    "finish": (status, pointer),
    "devices": (c_int, pointer, c_int),
    "device": (pointer, pointer),
    "make_rows": (pointer, pointer, pointer, pointer),
    "make_places": (pointer, pointer, pointer, pointer),
    "make_agents": (pointer, pointer, pointer, pointer),
    "make_links": (pointer, pointer, pointer, pointer),
    "count": (i64, pointer),
    "fields": (c_int, pointer, pointer, c_int),
    "read": (status, pointer, text, i64, i64, pointer),
    "write": (status, pointer, text, i64, i64, pointer),
    "get": (status, pointer, u64, pointer),
    "set": (status, pointer, u64, pointer),
    "insert": (status, pointer, pointer, i64, pointer),
    "insert_as": (status, pointer, pointer, i64, pointer),
    "remove": (status, pointer, u64),
    "remove_links": (status, pointer, pointer, i64),
    "contains": (c_int, pointer, u64),
    "call_all": (status, pointer, pointer, pointer),
    "steps_taken": (u64, pointer, pointer),
    "manage_all": (status, pointer, pointer),
    "drop_requests": (status, pointer),
    "find_born": (i64, pointer, pointer, i64),
    "find_died": (i64, pointer, pointer, i64),
    "find_near": (i64, pointer, c_float, c_float, c_float, c_float, pointer, i64),
    "reduce": (status, pointer, text, pointer),
    "histogram": (status, pointer, text, c_double, c_double, c_int, pointer),
    "hash": (u64, pointer),
    "rank_by": (status, pointer, text, text),
    "sort": (status, pointer, text, c_int),
    "scan": (status, pointer, text, text),
    "compact": (status, pointer, text),
    "make_buffer": (pointer, pointer, pointer),
    "free_buffer": (None, pointer),
    "map": (pointer, pointer, c_int, c_size_t, c_size_t),
    "unmap": (status, pointer),
    "profile": (c_int, pointer, pointer, c_int),
    "save": (status, pointer, text, pointer, c_int),
    "peek": (status, pointer, text, pointer, c_int),
    "load": (status, pointer, text),
    "save_memory": (status, pointer, pointer, pointer, pointer, c_int),
    "peek_memory": (status, pointer, text, c_size_t, pointer, c_int),
    "load_memory": (status, pointer, text, c_size_t),
}


@functools.cache
def runtime() -> SimpleNamespace:
    """The functions, without their "abm_". ctypes releases the GIL for each call."""
    source = b"#define ABM_STATIC\n#define ABM_IMPLEMENTATION\n#include <abm.h>\n"
    compiler, names = system_compiler(), [f"abm_{name}" for name in FUNCTIONS]
    addresses = compiler.ask(source, names, HEADER.parent, {}, compiler.in_parallel)

    functions = SimpleNamespace()
    for name, types in FUNCTIONS.items():
        setattr(functions, name, ctypes.CFUNCTYPE(*types)(addresses[f"abm_{name}"]))
    return functions
