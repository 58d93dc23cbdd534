/* The workload's source: a recording, the settings of its link, and its dictionary. */

#pragma once

#include "qd-dictionary-read.h"
#include "qd-input.h"
#include "qd-link.h"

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
} QdCapture;

/* Opens the capture among @paths. The others, and the paths in @options, are its dictionaries. "-"
 * is the standard input. What @request leaves open is detected. */
QdCapture *qd_capture_open (const char *const *paths,
                            const QdLink *request,
                            const QdDictionaryOptions *options,
                            QdJob *job,
                            GError **error);
void qd_capture_unref (QdCapture *capture);

static inline gboolean
qd_capture_has_dictionary (const QdCapture *capture)
{
  return capture->dictionary->name != NULL;
}

/* Fails if writing @path would replace the capture, a dictionary or its preset. */
gboolean qd_capture_check_overwrite (const QdCapture *capture, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCapture, qd_capture_unref)
