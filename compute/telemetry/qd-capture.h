/* The workload's source: a recording, the settings of its link and its dictionary. */

#pragma once

#include "qd-dictionary.h"
#include "qd-link.h"
#include "qd-telemetry-work.h"

typedef enum
{
  QD_TIME_AXIS_PACKETS,
  QD_TIME_AXIS_FRAMES,
  QD_TIME_AXIS_INDEX,
} QdTimeAxis;

/* An atomic reference-counted box. */
typedef struct
{
  char *name;
  char *path, *dictionary_path, *preset_path;
  int descriptor;
  guint64 size;
  QdLink link;
  QdDictionary *dictionary; /* the built-in one if none was given */
  int time_axis;            /* the QdTimeAxis that was asked for, or QD_PARAM_UNSET */
} QdCapture;

/* Opens a capture, and a dictionary if there is one among @paths or at @dictionary_path. "-" is the
 * standard input. */
QdCapture *qd_capture_open (const char *const *paths,
                            const char *dictionary_path,
                            int apid,
                            const QdLink *request,
                            QdJob *job,
                            GError **error);
void qd_capture_unref (QdCapture *capture);

static inline gboolean
qd_capture_has_dictionary (const QdCapture *capture)
{
  return capture->dictionary->name != NULL;
}

/* Safe on any thread. FALSE if the file has shrunk or cannot be read. */
gboolean qd_capture_read (const QdCapture *capture, guint64 offset, gpointer bytes, gsize size);

/* The part of a capture that one step works on. Reading it, rather than mapping the file, bounds
 * the memory. */
typedef struct
{
  const QdCapture *capture;
  QdReserve room;
  guint8 *bytes;
  guint64 start, end;
} QdCaptureWindow;

/* Reads from @start to @end, or to the end of the file, on the job's threads. */
gboolean qd_capture_window_move (QdCaptureWindow *window,
                                 guint64 start,
                                 guint64 end,
                                 QdJob *job,
                                 GError **error);

/* Fails if writing @path would replace the capture, its dictionary or its preset. */
gboolean qd_capture_check_overwrite (const QdCapture *capture, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCapture, qd_capture_unref)
