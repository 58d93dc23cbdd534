/* What every file above the kernels needs: errors, translation and the clock. */

#pragma once

#include "config.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <locale.h>
#include <math.h>
#include <string.h>

#define QD_ERROR (qd_error_quark ())

typedef enum
{
  QD_ERROR_INPUT,  /* a file cannot be used */
  QD_ERROR_USAGE,  /* an option or a parameter is wrong */
  QD_ERROR_DEVICE, /* a backend is unavailable or failed */
  QD_ERROR_MEMORY,
  QD_ERROR_OUTPUT,
  QD_ERROR_UNSUITED, /* a sound device cannot do this work; the job gives it to the CPU */
} QdError;

GQuark qd_error_quark (void);

/* For `return qd_fail (error, QD_ERROR_INPUT, _("…"), …);` */
#define qd_fail(error, code, ...) (g_set_error (error, QD_ERROR, code, __VA_ARGS__), FALSE)
#define qd_fail_null(error, code, ...) (g_set_error (error, QD_ERROR, code, __VA_ARGS__), NULL)

#define qd_ngettext(one, many, n) g_dngettext (GETTEXT_PACKAGE, one, many, n)

/* Holds @mutex until the end of the block. */
#define QD_LOCK_SCOPE(mutex)                                                                       \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) scope_lock = g_mutex_locker_new (mutex)

#define QD_RADIANS_PER_DEGREE (G_PI / 180)

typedef locale_t QdLocale;

/* Returns the locale that the thread had. */
QdLocale qd_locale_use_plain (void);

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (QdLocale, uselocale, NULL)

/* Until the end of the block, this thread words things in English with decimal points: for labels
 * that go into a data file. */
#define QD_PLAIN_LOCALE_SCOPE G_GNUC_UNUSED g_auto (QdLocale) scope_locale = qd_locale_use_plain ()

/* A monotonic clock with better than microsecond resolution. */
double qd_now_ms (void);

/* The machine's physical memory. */
gsize qd_machine_bytes (void);

/* A number that no other call returns. It names one state of some data, so that a device can tell
 * whether it already holds it. */
guint64 qd_stamp_new (void);

/* Says that @bytes could not be had, and returns FALSE. */
gboolean qd_fail_for_memory (double bytes, GError **error);

/* Zeroed memory for @count items whose number came from a file or a user. */
gpointer qd_try_alloc (gsize count, gsize size, GError **error);

/* Whether @bytes could be had now. Ask before filling GLib's containers from a file, because they
 * abort when memory runs out. */
gboolean qd_check_room (gsize bytes, GError **error);

static inline gsize
qd_div_up (gsize n, gsize divisor)
{
  return (n + divisor - 1) / divisor;
}
