/* The workload's source: a recording, the settings of its link and its dictionary. */

#pragma once

#include "qd-dictionary.h"
#include "qd-extraction.h"
#include "qd-input.h"
#include "qd-link.h"

typedef enum
{
  QD_TIME_AXIS_PACKETS,
  QD_TIME_AXIS_FRAMES,
  QD_TIME_AXIS_INDEX,
} QdTimeAxis;

typedef enum
{
  QD_SEGMENTS_JOIN,
  QD_SEGMENTS_APART
} QdSegments;

/* What the user says of the packets. An int may be QD_PARAM_UNSET, which leaves it to the data. */
typedef struct
{
  QdDictionaryOptions dictionary; /* its texts are needed only while the capture is opened */
  gboolean fits_every_apid;       /* of a dictionary that names none */
  gboolean keeps_duplicates;
  int has_packet_crc;
  int segments;       /* a QdSegments */
  int segment_header; /* bytes of a later segment's secondary header */
  int time_axis;      /* a QdTimeAxis */
} QdCaptureOptions;

/* An atomic reference-counted box. */
typedef struct
{
  char *name;
  char *path, *preset_path;
  GStrv dictionary_paths;
  QdInput *input;
  guint64 size;
  QdLink link;
  QdDictionary *dictionary; /* the built-in one if none was given */
  QdCaptureOptions options;
} QdCapture;

/* Opens a capture, with the dictionaries that are among @paths or at @dictionary_paths, which may
 * be NULL. "-" is the standard input. */
QdCapture *qd_capture_open (const char *const *paths,
                            const char *const *dictionary_paths,
                            const QdCaptureOptions *options,
                            const QdLink *request,
                            QdJob *job,
                            GError **error);
void qd_capture_unref (QdCapture *capture);

static inline gboolean
qd_capture_has_dictionary (const QdCapture *capture)
{
  return capture->dictionary->name != NULL;
}

/* The part of a capture that one step works on. */
typedef struct
{
  const QdCapture *capture;
  QdJobBuffer room;
  guint8 *bytes;
  guint64 start, end;
} QdCaptureWindow;

/* Reads from @start to @end, or to the end of the file, on the job's threads. Fails if the
 * file has changed. */
gboolean qd_capture_window_move (QdCaptureWindow *window,
                                 guint64 start,
                                 guint64 end,
                                 QdJob *job,
                                 GError **error);

/* Fails if writing @path would replace the capture, a dictionary or its preset. */
gboolean qd_capture_check_overwrite (const QdCapture *capture, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCapture, qd_capture_unref)
