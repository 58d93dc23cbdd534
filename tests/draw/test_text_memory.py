"""Under any memory cap, a figure is drawn whole or refused, however slow its font threads are."""

from resource import RLIMIT_DATA

import pytest
from flow.currents import rising
from flow.test_flow_memory import run_capped
from kriging.textbook import save, scatter
from support import BUILD, IS_SANITIZED

SLOW_FONTS = BUILD / "tests" / "draw" / "libslow-fonts.so"


@pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer cannot start under a memory cap")
@pytest.mark.skipif(not SLOW_FONTS.exists(), reason=f"{SLOW_FONTS} is not built")
@pytest.mark.parametrize(
    "command",
    [
        "flow 1.nc --steps=2 --size=300x300",
        "krige {samples} --size=60x60",
        "variogram {samples}",
        "cross-validate {samples}",
    ],
    ids=lambda command: command.split()[0],
)
def test_font_threads_that_pile_up_end_in_a_refusal_or_the_whole_figure(
    command, tmp_path, monkeypatch
):
    monkeypatch.setenv("LD_PRELOAD", str(SLOW_FONTS))
    rising(tmp_path, 1)
    arguments = command.format(samples=save(tmp_path, scatter(40)).name) + " -o a.png"
    figure = tmp_path / "a.png"
    for megabytes in range(20, 200):
        done = run_capped(arguments, tmp_path, RLIMIT_DATA, megabytes)
        if done.returncode == 0:
            break
        assert done.returncode == 1, done.stderr
        assert "not enough memory" in done.stderr
        assert not figure.exists()

    drawn = figure.read_bytes()
    assert megabytes > 20 and run_capped(arguments, tmp_path, RLIMIT_DATA, 1000).returncode == 0
    assert drawn == figure.read_bytes()
