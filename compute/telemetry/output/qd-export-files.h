/* The files of an export: one for all APIDs, or a folder with one for each. None replaces its old
 * version unless all are whole. */

#pragma once

#include "qd-output.h"
#include "qd-pass.h"

/* A folder's files are indexed by APID. Idle packets are never written, so their index is free. */
#define QD_FILE_ENCAPSULATED QD_IDLE_APID
#define QD_FILE_TELECOMMANDS QD_N_APIDS

/* How every CSV file of values starts. */
#define QD_INDEX_HEADING "packet_index"

typedef enum
{
  QD_EXPORT_PACKETS,
  QD_EXPORT_VALUES,
} QdExportKind;

typedef struct _QdExportFiles QdExportFiles;

/* The path that an export to @folder writes for each index, or NULL. */
GPtrArray *qd_pass_name_files (const QdPass *pass, QdExportKind kind, const char *folder);

QdExportFiles *qd_export_files_open_one (const QdPass *pass, const char *path, GError **error);
QdExportFiles *qd_export_files_open_folder (const QdPass *pass,
                                            QdExportKind kind,
                                            const char *folder,
                                            GError **error);
void qd_export_files_free (QdExportFiles *files);

/* To the one file, or to the folder's file of @index if there is such a file. */
void qd_export_files_write (QdExportFiles *files, guint index, gconstpointer data, gsize size);

/* Whether all writing has gone well so far. */
gboolean qd_export_files_check (QdExportFiles *files, GError **error);

/* In a folder, this also removes the files of an earlier run that it does not replace. */
gboolean qd_export_files_commit (QdExportFiles *files, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdExportFiles, qd_export_files_free)
