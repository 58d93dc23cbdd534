/* A GRIB file or a Zarr store, read by GDAL and laid out as NetCDF would have it: arrays with named
 * dimensions and CF's attributes. One thread at a time may use a store. */

#pragma once

#include "qd-base.h"

#define QD_STORE_MAX_DIMS 8

typedef struct _QdStoreArray QdStoreArray;

struct _QdStoreArray
{
  char *name;
  GData *attributes;             /* text, also for numbers; the names are in lower case */
  gboolean is_integer, is_float; /* neither for doubles */
  int n_dims;
  char *dim_names[QD_STORE_MAX_DIMS];
  gsize lengths[QD_STORE_MAX_DIMS];

  /* Gives a block of the values as they are stored. */
  gboolean (*read) (const QdStoreArray *array,
                    const gsize *start,
                    const gsize *count,
                    double *values,
                    GError **error);
  gpointer source;
  GDestroyNotify free_source;
};

typedef struct
{
  GData *attributes;
  GPtrArray *arrays; /* of QdStoreArray */
  gpointer dataset;
  GDestroyNotify close;
} QdStore;

/* These two do not load GDAL. */
gboolean qd_grib_sniff (const guint8 *head, gsize size);
gboolean qd_is_zarr (const char *path);

QdStore *qd_grib_open (const char *path, GError **error);
QdStore *qd_zarr_open (const char *path, GError **error);
void qd_store_free (QdStore *store);

/* For those two: a store without arrays, and an array without dimensions. */
QdStore *qd_store_new (gpointer dataset, GDestroyNotify close);
QdStoreArray *qd_store_add_array (QdStore *store, const char *name);
void qd_store_add_dim (QdStoreArray *array, const char *name, gsize length);
void qd_store_set_text (GData **attributes, const char *name, const char *text);
void qd_store_set_number (GData **attributes, const char *name, double number);

/* NULL if there is none. */
const char *qd_store_get_text (GData *attributes, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdStore, qd_store_free)
