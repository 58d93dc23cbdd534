"""A file that names an address or another file gets neither opened."""

import json
import os
import socket
import subprocess

import pytest
from support import program
from telemetry.downlink import integer, packet, xtce

DICTIONARY = xtce({"A": integer("A", 8)})
INCLUDE = '<include xmlns="http://www.w3.org/2001/XInclude" href="{}"/><TelemetryMetaData>'
SCHEMA = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="a {}" name='


@pytest.fixture(params=["address", "file"])
def bait(request, tmp_path):
    """A server of the test's own, or a pipe whose reader would wait until the test times out."""
    if request.param == "file":
        os.mkfifo(tmp_path / "bait")
        yield str(tmp_path / "bait")
        return
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/bait"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def run(*arguments):
    direct = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    command = [program("quadrant-cli"), *map(str, arguments), "--backend=openmp"]
    return subprocess.run(
        command, capture_output=True, text=True, env=direct, timeout=60, check=False
    )


@pytest.mark.parametrize(
    ("text", "status"),
    [
        pytest.param('<!DOCTYPE SpaceSystem SYSTEM "{}">' + DICTIONARY, 0, id="dtd"),
        pytest.param(DICTIONARY.replace("name=", SCHEMA, 1), 0, id="schema"),
        pytest.param(
            '<!DOCTYPE SpaceSystem [<!ENTITY e SYSTEM "{}">]>'
            + DICTIONARY.replace("<ParameterSet>", "<ParameterSet>&e;"),
            1,
            id="entity",
        ),
        pytest.param(
            '<!DOCTYPE SpaceSystem [<!ENTITY % e SYSTEM "{}"> %e;]>' + DICTIONARY,
            1,
            id="parameter-entity",
        ),
        pytest.param(DICTIONARY.replace("<TelemetryMetaData>", INCLUDE), 1, id="xinclude"),
    ],
)
def test_xtce(text, status, bait, tmp_path):
    (tmp_path / "a.xml").write_text(text.format(bait))
    (tmp_path / "a.pkts").write_bytes(b"".join(packet(7, i, b"\1") for i in range(20)))
    done = run("telemetry", tmp_path / "a.pkts", "--dictionary", tmp_path / "a.xml")
    assert done.returncode == status, done.stderr


@pytest.mark.parametrize(("kind", "key"), [("link", "href"), ("url", "url"), ("name", "name")])
def test_the_coordinate_system_of_geojson(kind, key, bait, tmp_path):
    features = [
        {
            "type": "Feature",
            "properties": {"z": i % 7},
            "geometry": {"type": "Point", "coordinates": [i % 5, i // 5]},
        }
        for i in range(25)
    ]
    crs = {"type": kind, "properties": {key: bait}}
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    done = run("krige", path, "--size=8x8", "--cutoff=900")
    assert done.returncode == 0, done.stderr


def test_a_virtual_layer(bait, tmp_path):
    source = f"/vsicurl/{bait}" if bait.startswith("http") else bait
    path = tmp_path / "a.geojson"
    path.write_text(
        '<!-- {"features" --><OGRVRTDataSource><OGRVRTLayer name="a">'
        f"<SrcDataSource>{source}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    )
    assert run("krige", path).returncode == 1


@pytest.mark.parametrize("bait", ["address"], indirect=True)
@pytest.mark.parametrize("command", ["krige", "filter", "telemetry", "flow"])
@pytest.mark.parametrize("form", ["{}.nc", "/vsicurl/{}.gpkg", "{}.nc#mode=bytes"])
def test_a_path_such_as_a_workspace_could_hold(command, form, bait):
    done = run(command, form.format(bait))
    assert done.returncode == 1
    assert "No such file" in done.stderr
