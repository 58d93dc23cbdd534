"""The filters beside OpenCV on one thread, and beside NPP on a GPU with the data resident. Then
the whole command, from file to file, beside OpenCV on all cores."""

import ctypes
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from race import ONE_THREAD, Race, has_cuda_and, in_turns, median_ms, quadrant
from wait_inputs import TIFF_DEFLATE, find

SIDE = 4096
OPENCV_TARGETS = {"median:3": 1, "median:5": 1.8, "median:7": 25, "median:15": 4, "sharpen": 6}
NPP_TARGETS = {"median:3": 2, "median:5": 3, "median:7": 8, "median:15": 15, "sharpen": 1}
FILE_TARGETS = {"photo.jpg": 1.6, "micrograph.png": 2, "micrograph.tif": 7}
SHARPEN = np.array([[-1, -1, -1], [-1, 9, -1], [-1, -1, -1]], np.float32)


def ours(folder: Path, op: str, *options: str) -> tuple[Any, Any]:
    out = folder / "out.raw"
    report = quadrant("filter", folder / "in.tif", "--op", op, "--repeat", 15, "-o", out, *options)
    return report["timing"], np.fromfile(out, np.uint8).reshape(SIDE, SIDE)


def beside_opencv(folder: Path, image: Any, op: str, target: float) -> Race:
    theirs = np.empty_like(image)
    if op == "sharpen":
        work = partial(cv2.filter2D, image, -1, SHARPEN, theirs, borderType=cv2.BORDER_REPLICATE)
    else:
        work = partial(cv2.medianBlur, image, int(op.split(":")[1]), theirs)
    is_quick = median_ms(work, 1) < 100
    ours_ms, peer_ms = in_turns(
        lambda: ours(folder, op, *ONE_THREAD)[0]["total_ms"],
        lambda: median_ms(work, 15 if is_quick else 1),
        9 if is_quick else 3,
    )
    agrees = np.array_equal(ours(folder, op, *ONE_THREAD)[1], theirs)
    return Race(op, f"OpenCV {cv2.__version__}", ours_ms, peer_ms, target, agrees)


def file_to_file(source: Path, target: float) -> Race:
    """Our time is that of the process. OpenCV's leaves out starting Python and loading it.
    Both deflate the TIFF, as its source is."""
    outputs = [source.with_stem(name) for name in ("ours", "theirs")]
    options = [cv2.IMWRITE_TIFF_COMPRESSION, TIFF_DEFLATE] if source.suffix == ".tif" else []
    cores = len(os.sched_getaffinity(0))

    def run_ours() -> None:
        quadrant("filter", source, "--op", "median:5", "-o", outputs[0], "--threads", cores)

    def run_theirs() -> None:
        image = cv2.imread(str(source), cv2.IMREAD_UNCHANGED)
        assert image is not None
        cv2.imwrite(str(outputs[1]), cv2.medianBlur(image, 5), options)

    def time_ms(work: Callable[[], None], output: Path) -> float:
        output.unlink(missing_ok=True)
        start = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - start)

    cv2.setNumThreads(cores)
    ours_ms, peer_ms = in_turns(
        partial(time_ms, run_ours, outputs[0]), partial(time_ms, run_theirs, outputs[1]), 7
    )
    first, second = (np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) for path in outputs)
    peer = f"OpenCV {cv2.__version__}"
    case = f"median:5 of {source.name}, file to file, {cores} cores"
    return Race(case, peer, ours_ms, peer_ms, target, np.array_equal(first, second))


def fields(*types: Any) -> Any:
    members = [(f"f{i}", kind) for i, kind in enumerate(types)]
    return type("Fields", (ctypes.Structure,), {"_fields_": members})


def beside_npp(folder: Path, image: Any, op: str, target: float) -> Race:
    """NPP is given its border beforehand. Its Laplace is our edge filter, which costs the same."""
    import cupy
    from cuda.pathfinder import load_nvidia_dynamic_lib

    npp = ctypes.CDLL(load_nvidia_dynamic_lib("nppif").abs_path)
    number, address, pair = ctypes.c_int, ctypes.c_void_p, fields(ctypes.c_int, ctypes.c_int)
    card = cupy.cuda.runtime.getDeviceProperties(0)
    context = fields(address, *[number] * 4, ctypes.c_size_t, *[number] * 4)(
        None,
        0,
        *(card[key] for key in ("multiProcessorCount", "maxThreadsPerMultiProcessor")),
        *(card[key] for key in ("maxThreadsPerBlock", "sharedMemPerBlock", "major", "minor")),
    )

    margin = 128  # keeps the rows aligned
    padded = cupy.asarray(np.pad(image, margin, mode="edge"))
    theirs = cupy.empty((SIDE, SIDE), np.uint8)
    source = address(padded[margin:, margin:].data.ptr)
    images = (source, padded.strides[0], address(theirs.data.ptr), SIDE, pair(SIDE, SIDE))
    if op == "sharpen":
        mask_3x3 = 200
        work = partial(npp.nppiFilterLaplace_8u_C1R_Ctx, *images, mask_3x3, context)
    else:
        size, needed = int(op.split(":")[1]), ctypes.c_uint32()
        window = pair(size, size)
        npp.nppiFilterMedianGetBufferSize_8u_C1R_Ctx(
            pair(SIDE, SIDE), window, ctypes.byref(needed), context
        )
        scratch = cupy.empty(needed.value + 1, np.uint8)
        rest = (window, pair(size // 2, size // 2), address(scratch.data.ptr), context)
        work = partial(npp.nppiFilterMedian_8u_C1R_Ctx, *images, *rest)

    times = []
    for _ in range(16):
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(cupy.cuda.get_elapsed_time(start, end))

    on_gpu = ("--backend", "cuda", "--no-overlap")
    timing, result = ours(folder, op, *on_gpu)
    if op == "sharpen":
        _, result = ours(folder, "edge", *on_gpu)
    agrees = np.array_equal(result, theirs.get())
    peer_ms = float(np.median(times[1:]))
    return Race(f"{op}, resident", "NPP", timing["kernel_ms"], peer_ms, target, agrees)


def races(folder: Path) -> Iterator[Race]:
    cv2.setNumThreads(1)
    image = np.random.default_rng(1).integers(0, 256, (SIDE, SIDE), np.uint8)
    cv2.imwrite(str(folder / "in.tif"), image, [cv2.IMWRITE_TIFF_COMPRESSION, 1])

    for op, target in OPENCV_TARGETS.items():
        yield beside_opencv(folder, image, op, target)
    if has_cuda_and("cupy"):
        for op, target in NPP_TARGETS.items():
            yield beside_npp(folder, image, op, target)
    for name, target in FILE_TARGETS.items():
        yield file_to_file(find(name, folder), target)
