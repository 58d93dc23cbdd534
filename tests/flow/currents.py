"""Makes NetCDF files of currents without the library under test, and runs the flow command."""

import struct

import numpy as np
from PIL import Image
from support import run_cli

TYPES = {"i1": 1, "S1": 2, "i2": 3, "i4": 4, "f4": 5, "f8": 6}
LON = np.linspace(10, 20, 11)
LAT = np.linspace(-4, 4, 9)


def _padded(data):
    return data + bytes(-len(data) % 4)


def _name(text):
    return struct.pack(">i", len(text.encode())) + _padded(text.encode())


def _list(tag, items):
    return struct.pack(">ii", tag if items else 0, len(items)) + b"".join(items)


def _bytes(values):
    return _padded(values.astype(values.dtype.newbyteorder(">")).tobytes())


def _attributes(attributes):
    items = []
    for name, value in attributes.items():
        values = np.frombuffer(value.encode(), "S1") if isinstance(value, str) else np.array(value)
        kind = TYPES[values.dtype.str[1:]]
        items.append(_name(name) + struct.pack(">ii", kind, values.size) + _bytes(values))
    return _list(12, items)


def write_netcdf(path, variables, spare=0, **globals_):
    """Writes the classic format. A variable is name: ("dim dim", values, attributes).

    The header is followed by `spare` unused bytes."""
    arrays = {name: np.asarray(values) for name, (_, values, _) in variables.items()}
    lengths = {}
    for name, (dims, _, _) in variables.items():
        lengths.update(zip(dims.split(), arrays[name].shape, strict=True))

    def header(offset):
        entries = []
        for name, (dims, _, attributes) in variables.items():
            ids = [list(lengths).index(dim) for dim in dims.split()]
            size = len(_bytes(arrays[name]))
            entries.append(
                _name(name)
                + struct.pack(f">{len(ids) + 1}i", len(ids), *ids)
                + _attributes(attributes)
                + struct.pack(">iii", TYPES[arrays[name].dtype.str[1:]], size, offset)
            )
            offset += size
        dims = [_name(dim) + struct.pack(">i", length) for dim, length in lengths.items()]
        return b"CDF\1" + bytes(4) + _list(10, dims) + _attributes(globals_) + _list(11, entries)

    data = b"".join(map(_bytes, arrays.values()))
    path.write_bytes(header(len(header(0)) + spare) + bytes(spare) + data)
    return path


def currents(field, lon=LON, lat=LAT):
    """The variables of a plain file, in which field(lon, lat) gives east and north."""
    x, y = np.meshgrid(lon, lat)
    east, north = (component + 0.0 * x for component in field(x, y))
    return {
        "lon": ("lon", np.array(lon, float), {"units": "degrees_east"}),
        "lat": ("lat", np.array(lat, float), {"units": "degrees_north"}),
        "u": ("lat lon", east, {"units": "m s-1"}),
        "v": ("lat lon", north, {"units": "m s-1"}),
    }


def probe(path, *places, options=()):
    """The report on a tiny picture, with east and north at the places as an array."""
    paths = path if isinstance(path, list) else [path]
    probes = [f"--probe={lon},{lat}" for lon, lat in places]
    report = run_cli("flow", *paths, "--size=8x8", *probes, *options).json
    return report, np.array([[p["east"], p["north"]] for p in report["probes"]], float)


def refusal(*arguments):
    """What the command says when it refuses a file, or asks about it."""
    return run_cli("flow", *arguments, "--size=8x8", status=1).stderr


def stacked(steps, dim="time", **axes):
    """Plain files, one for each index of a new first dimension, as one file with `axes` added."""
    variables = dict(steps[0])
    for name in "uv":
        dims, _, attributes = variables[name]
        variables[name] = (f"{dim} {dims}", [step[name][1] for step in steps], attributes)
    return variables | axes


def texture(path, tmp_path, *options):
    out = tmp_path / "texture.png"
    run_cli("flow", path, "--texture-only", *options, "-o", out)
    return np.asarray(Image.open(out).convert("L"), float)


def streak_degrees(grey):
    """The direction in which a texture changes least, anticlockwise from east, modulo 180."""
    window = np.outer(np.hanning(grey.shape[0]), np.hanning(grey.shape[1]))
    power = np.abs(np.fft.fft2((grey - grey.mean()) * window)) ** 2
    waves = np.fft.fftfreq(grey.shape[1]) - 1j * np.fft.fftfreq(grey.shape[0])[:, None]
    return np.degrees(np.angle(-np.sum(power * waves**2 * (np.abs(waves) < 0.25)))) / 2 % 180


def rising(folder, days):
    """A file for each day, whose eastward current is a tenth of that day's number."""
    paths = []
    for day in range(1, days + 1):
        variables = currents(lambda _, lat: (0.1, lat / 10))
        for name, factor in (("u", day), ("v", 1)):
            dims, values, units = variables[name]
            variables[name] = (f"time {dims}", factor * values[None], units)
        variables["time"] = ("time", [float(day)], {"units": "days since 2000-01-01"})
        paths.append(write_netcdf(folder / f"{day}.nc", variables))
    return paths
