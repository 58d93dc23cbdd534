"""Every reader of the command line, with inputs for it in two editions. The second is longer."""

import json
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest
from flow.currents import currents, stacked, write_netcdf
from image.pictures import save, save_tiff
from PIL import Image
from support import ROOT
from telemetry.downlink import integer, packet, with_crc, xtce


def tool(folder, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    subprocess.run(command.split(), cwd=folder, capture_output=True, check=True)


def samples(folder, edition):
    random = np.random.default_rng(edition)
    rows = np.c_[random.uniform(1, 900, (300 * edition, 3)), np.arange(300 * edition) % 2]
    np.savetxt(folder / "wells.csv", rows, "%.5f", ",", header="x,y,z,day", comments="")


def layer(name):
    def make(folder, edition):
        samples(folder, edition)
        place = "-oo X_POSSIBLE_NAMES=x -oo Y_POSSIBLE_NAMES=y -a_srs EPSG:3263" + str(edition)
        options = "" if name.endswith(".xlsx") else place
        tool(folder, f"ogr2ogr {name} wells.csv -oo AUTODETECT_TYPE=YES {options}")

    return make


def pixels(edition, *more):
    return np.random.default_rng(edition).integers(1, 255, (*more, 150 * edition, 200, 3), np.uint8)


def pictures(folder, edition):
    for name in ("photo.png", "photo.jpg", "scene.tif"):
        save(pixels(edition), folder / name)
    save(pixels(edition), folder / "packed.tif", compression="tiff_lzw")
    first, *others = map(Image.fromarray, pixels(edition, 3))
    first.save(folder / "film.png", save_all=True, append_images=others)
    save_tiff(folder / "stack.tif", *((plane, {262: [2]}) for plane in pixels(edition, 4)))

    (folder / "scene.tfw").write_text(f"{30**edition}\n0\n0\n-30\n500000\n4000000\n")
    (folder / "scene.tif.aux.xml").write_text(
        f'<PAMDataset><PAMRasterBand band="1"><NoDataValue>{5**edition}</NoDataValue>'
        "</PAMRasterBand></PAMDataset>"
    )
    save(pixels(1), folder / "masked.tif")
    mask = np.random.default_rng(edition).choice(np.uint8([0, 255]), (150, 200, 1))
    save_tiff(folder / "masked.tif.msk", (mask, {270: "mask" * edition}))


def telemetry(folder, edition):
    random = np.random.default_rng(edition)
    packets = [packet(7, i, random.bytes(234)) for i in range(600 * edition)]
    (folder / "pass.pkts").write_bytes(b"".join(packets))
    frames = (
        with_crc(bytes([0x02, 0xA0, i % 256, i % 256, 0x18, 0]) + one)
        for i, one in enumerate(packets)
    )
    (folder / "pass.cadu").write_bytes(b"".join(b"\x1a\xcf\xfc\x1d" + frame for frame in frames))

    names = [f"P{i}" for i in range(8 * edition)]
    (folder / "mission.xml").write_text(xtce({name: integer(name, 8 * edition) for name in names}))
    rows = "".join(f"{name},uint,{8 * edition}\n" for name in names)
    (folder / "fields.csv").write_text(f"name,data_type,bit_length\n{rows}")
    (folder / "station.link").write_text(
        f"[Quadrant link]\nformat=1\ninput=packets\nbit-rate={99**edition}\n"
    )


def ocean(folder, edition):
    def step(day):
        lon, lat = np.linspace(10, 20, 40 * edition), np.linspace(0, 5, 30)
        return currents(lambda x, y: (x / 20 + day / 9, y / 10 + edition), lon, lat)

    for name, days in (("first.nc", [1.0, 2.0]), ("second.nc", [3.0, 4.0])):
        time = ("time", days, {"units": "days since 2000-01-01"})
        write_netcdf(folder / name, stacked([step(day) for day in days], time=time))


def ocean_in_hdf5(folder, edition):
    ocean(folder, edition)
    tool(folder, "nccopy -4 first.nc hdf5.nc")


def log(folder, edition):
    lines = (
        f"{i} {'watchdog' if i % (900 + edition) == 5 else 'ok'} {edition}\n"
        for i in range(70_000 * edition)
    )
    (folder / "station.log").write_text("".join(lines))


def costs(folder, edition):
    matrix = np.random.default_rng(edition).uniform(1, 2, (40 * edition, 3))
    np.savetxt(folder / "costs.csv", matrix, "%.3f", ",")


def saved_run(folder, edition):
    run = json.loads((ROOT / "docs" / "runs" / "h200.json").read_text())
    (folder / "run.json").write_text(json.dumps(run | {"results": run["results"][: 4 * edition]}))


@dataclass(frozen=True)
class Reader:
    make: Callable  # fills a folder with an edition, 1 or 2
    command: str  # run in that folder, and writes into ../out
    file: str  # that changes
    may_grow: bool = False  # and is then read as far as it went
    is_slow: bool = False

    def __str__(self):
        options = [word for word in self.command.split() if word in ("--by", "--resident")]
        return " ".join([self.command.split()[0], self.file, *options])


def krige(name, file=None):
    command = f"variogram {name} --value z -o ../out/bins.csv"
    return Reader(layer(name), command, file or name, is_slow=True)


def image(name, file=None):
    return Reader(pictures, f"filter {name} --op sharpen -o ../out/sharp.tif", file or name)


MODEL = "--model sph --nugget 0 --psill 1 --range 300 --size 8x8"
VALUES = "--values-out ../out --batch-size 40000"
FLOW = "--size 24x16 --texture-only --probe 12.5,1.5 -o ../out/probe.csv"

READERS = [
    Reader(samples, "variogram wells.csv --value z -o ../out/bins.csv", "wells.csv"),
    Reader(samples, f"krige wells.csv --value z --by day {MODEL} -o ../out/z{{}}.csv", "wells.csv"),
    *map(krige, ["wells.gpkg", "wells.geojson", "wells.xlsx", "wells.shp"]),
    krige("wells.shp", "wells.dbf"),
    *map(image, ["photo.png", "photo.jpg", "film.png", "scene.tif", "packed.tif", "stack.tif"]),
    image("scene.tif", "scene.tfw"),
    image("scene.tif", "scene.tif.aux.xml"),
    image("masked.tif", "masked.tif.msk"),
    Reader(telemetry, f"telemetry pass.cadu mission.xml {VALUES}", "pass.cadu", may_grow=True),
    Reader(telemetry, f"telemetry pass.pkts mission.xml {VALUES}", "pass.pkts", may_grow=True),
    Reader(telemetry, "telemetry pass.pkts --dictionary mission.xml", "mission.xml"),
    Reader(telemetry, "telemetry pass.pkts --dictionary fields.csv --apid 7", "fields.csv"),
    Reader(telemetry, "telemetry pass.pkts --preset station.link", "station.link"),
    Reader(ocean, f"flow first.nc {FLOW}", "first.nc", is_slow=True),
    Reader(ocean, f"flow first.nc second.nc {FLOW}", "second.nc", is_slow=True),
    Reader(ocean_in_hdf5, f"flow hdf5.nc {FLOW}", "hdf5.nc", is_slow=True),
    Reader(log, "search watchdog station.log -o ../out/found.csv", "station.log", may_grow=True),
    Reader(log, "search watchdog station.log --resident", "station.log", may_grow=True),
    Reader(costs, "schedule costs.csv -o ../out/plan.csv", "costs.csv"),
    Reader(saved_run, "bench --from run.json -o ../out/run.csv", "run.json"),
]
