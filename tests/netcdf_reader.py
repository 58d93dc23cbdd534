"""Reads a NetCDF file with netCDF-C itself, as a reader that shares nothing with our writer."""

import ctypes
import ctypes.util
from ctypes import byref, c_int, c_size_t, create_string_buffer
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest

TYPES = ["", "i1", "S1", "i2", "i4", "f4", "f8", "u1", "u2", "u4", "i8", "u8"]
GLOBAL = -1


@dataclass
class Variable:
    dimensions: list[str]
    values: Any  # characters are joined into strings along the last dimension
    attributes: dict[str, Any]
    is_missing: Any  # equal to the _FillValue, or to the default for its type


def read_netcdf(path: Path) -> tuple[dict[str, Variable], dict[str, Any]]:
    """The variables, and the global attributes."""
    library_name = ctypes.util.find_library("netcdf")
    if library_name is None:
        pytest.skip("netCDF-C is not installed")
    library = ctypes.CDLL(library_name)
    file, number, size, name = c_int(), c_int(), c_size_t(), create_string_buffer(257)

    def call(function: str, *arguments: object) -> None:
        assert getattr(library, f"nc_{function}")(file, *arguments) == 0, function

    def read_attributes(index: int) -> dict[str, Any]:
        attributes = {}
        call("inq_varnatts", index, byref(number))
        for each in range(number.value):
            call("inq_attname", index, each, name)
            call("inq_att", index, name, byref(number), byref(size))
            values = np.empty(size.value, TYPES[number.value])
            call("get_att", index, name, values.ctypes)
            is_text = values.dtype == "S1"
            attributes[name.value.decode()] = values.tobytes().decode() if is_text else values
        return attributes

    def read_dimension(index: int) -> tuple[str, int]:
        call("inq_dim", index, name, byref(size))
        return name.value.decode(), size.value

    def read_variable(index: int) -> tuple[str, Variable]:
        kind, ids = c_int(), (c_int * 32)()
        call("inq_var", index, name, byref(kind), byref(number), ids, None)
        own_name = name.value.decode()
        shape = dict(map(read_dimension, ids[: number.value]))
        call("inq_varid", own_name.encode(), byref(number))
        assert number.value == index

        values, fill = (np.empty(n, TYPES[kind.value]) for n in (tuple(shape.values()), ()))
        call("get_var", index, values.ctypes)
        call("inq_var_fill", index, byref(number), fill.ctypes)
        if values.dtype == "S1":
            values = np.char.decode(values.view(f"S{values.shape[-1]}")[..., 0], "utf-8")
            is_missing = values == ""
        else:
            is_missing = np.isnan(values) if np.isnan(fill) else values == fill
        return own_name, Variable(list(shape), values, read_attributes(index), is_missing)

    assert library.nc_open(bytes(path), 0, byref(file)) == 0
    try:
        call("inq_nvars", byref(number))
        return dict(map(read_variable, range(number.value))), read_attributes(GLOBAL)
    finally:
        call("close")
