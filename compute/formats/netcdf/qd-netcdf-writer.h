/* Writes a NetCDF file of the classic kind: a header, and then each variable as one big-endian
 * array. Every value so has a known place, and callers encode them on all cores, in any order.
 * netCDF-C would do that on one, takes 15 ms or more to load, and cannot write to a QdOutput.
 *
 * The format is CDF-2, or CDF-5 where a type or a size needs that. */

#pragma once

#include "qd-base.h"

typedef struct _QdNetcdfWriter QdNetcdfWriter;

/* With the format's own numbers. */
typedef enum
{
  QD_NETCDF_BYTE = 1,
  QD_NETCDF_CHAR,
  QD_NETCDF_SHORT,
  QD_NETCDF_INT,
  QD_NETCDF_FLOAT,
  QD_NETCDF_DOUBLE,
  QD_NETCDF_UBYTE, /* these need CDF-5 */
  QD_NETCDF_USHORT,
  QD_NETCDF_UINT,
  QD_NETCDF_INT64,
  QD_NETCDF_UINT64,
} QdNetcdfType;

QdNetcdfWriter *qd_netcdf_writer_new (void);

/* Without a commit, the target stays as it was. */
void qd_netcdf_writer_free (QdNetcdfWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdNetcdfWriter, qd_netcdf_writer_free)

/* Each returns the index of what it adds. Names must be valid and distinct, and a length of 0 suits
 * only the first dimension of every variable. */
guint qd_netcdf_writer_add_dimension (QdNetcdfWriter *writer, const char *name, guint64 length);
guint qd_netcdf_writer_add_variable (QdNetcdfWriter *writer,
                                     const char *name,
                                     QdNetcdfType type,
                                     const guint *dimensions,
                                     guint n_dimensions);

/* The same, with the names and the texts of attributes up to a NULL name. */
guint qd_netcdf_writer_define (QdNetcdfWriter *writer,
                               const char *name,
                               QdNetcdfType type,
                               const guint *dimensions,
                               guint n_dimensions,
                               ...) G_GNUC_NULL_TERMINATED;

/* The next value of the last variable, for one that is small enough to wait for the header. */
void qd_netcdf_writer_append (QdNetcdfWriter *writer, double value);

/* An attribute of the last variable, or of the file before the first. A NULL text and an empty
 * list add nothing. A long double holds every value of every type. */
void qd_netcdf_writer_add_text (QdNetcdfWriter *writer, const char *name, const char *text);
void qd_netcdf_writer_add_numbers (QdNetcdfWriter *writer,
                                   const char *name,
                                   QdNetcdfType type,
                                   const long double *numbers,
                                   gsize n_numbers);

/* Ends the definitions and writes the header. Then put every other value, and commit. */
gboolean qd_netcdf_writer_open (QdNetcdfWriter *writer, const char *path, GError **error);

/* @count big-endian values of @variable, from its value number @first. */
gboolean qd_netcdf_writer_put (QdNetcdfWriter *writer,
                               guint variable,
                               guint64 first,
                               gsize count,
                               gconstpointer values,
                               GError **error);

gboolean qd_netcdf_writer_commit (QdNetcdfWriter *writer, GError **error);

static inline guint
qd_netcdf_type_get_size (QdNetcdfType type)
{
  static const guint8 sizes[] = { 0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8 };

  return sizes[type];
}

static inline gboolean
qd_netcdf_type_is_real (QdNetcdfType type)
{
  return type == QD_NETCDF_FLOAT || type == QD_NETCDF_DOUBLE;
}

/* What readers take for a missing integer of @type, where the variable names no other value. */
long double qd_netcdf_type_get_default_fill (QdNetcdfType type);

/* Each stores one value as the file has it. An integer is cut to its lowest @size bytes. */
static inline void
qd_netcdf_store_integer (gpointer place, guint64 value, guint size)
{
  if (size == 1)
    *(guint8 *) place = value;
  else if (size == 2)
    memcpy (place, &(guint16){ GUINT16_TO_BE (value) }, 2);
  else if (size == 4)
    memcpy (place, &(guint32){ GUINT32_TO_BE (value) }, 4);
  else
    memcpy (place, &(guint64){ GUINT64_TO_BE (value) }, 8);
}

static inline void
qd_netcdf_store_float (gpointer place, float value)
{
  guint32 bits;

  memcpy (&bits, &value, sizeof bits);
  qd_netcdf_store_integer (place, bits, sizeof bits);
}

static inline void
qd_netcdf_store_double (gpointer place, double value)
{
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  qd_netcdf_store_integer (place, bits, sizeof bits);
}

void qd_netcdf_store (gpointer place, long double value, QdNetcdfType type);
