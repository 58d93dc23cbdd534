#!/bin/sh
# Runs a command on a private X server and session bus, with nothing of the user's desktop.
export GSK_RENDERER="${QUADRANT_TEST_RENDERER:-cairo}" GDK_BACKEND=x11 GTK_A11Y=test
export GSETTINGS_BACKEND=memory GIO_USE_VFS=local GTK_USE_PORTAL=0 ADW_DISABLE_PORTAL=1
home=$(mktemp -d -t quadrant-home.XXXXXX)
export XDG_STATE_HOME="${QUADRANT_TEST_STATE:-$home}" XDG_DATA_HOME="$home"
# Mesa unloads its driver at exit, after which LeakSanitizer takes the driver's tables for leaks.
for driver in /usr/lib/*/dri/swrast_dri.so; do
  [ -n "${ASAN_OPTIONS-}" ] && [ -e "$driver" ] && set -- env LD_PRELOAD="$driver" "$@"
done
exec xvfb-run -a -s '-screen 0 1400x900x24 -nolisten tcp' dbus-run-session -- "$@"
