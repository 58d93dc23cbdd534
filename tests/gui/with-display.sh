#!/bin/sh
# Runs a command on a private X server and session bus, with nothing of the user's desktop.
export GSK_RENDERER="${QUADRANT_TEST_RENDERER:-cairo}" GDK_BACKEND=x11 GTK_A11Y=test
export GSETTINGS_BACKEND=memory GIO_USE_VFS=local GTK_USE_PORTAL=0 ADW_DISABLE_PORTAL=1
home=$(mktemp -d -t quadrant-home.XXXXXX)
export XDG_STATE_HOME="$home" XDG_CONFIG_HOME="$home" XDG_DATA_HOME="$home"
# With a window, GLib and Mesa leak tables that LeakSanitizer cannot tell from the program's own.
[ -z "${ASAN_OPTIONS-}" ] || ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0"
exec xvfb-run -a -s '-screen 0 1400x900x24 -nolisten tcp' dbus-run-session -- "$@"
