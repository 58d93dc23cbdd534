/* Reads GRIB through GDAL, to which each message is a band. The messages of one element on one kind
 * of level become an array over members, times, levels, rows and columns. */

#include "qd-gdal.h"
#include "qd-sort.h"
#include "qd-store.h"

#include <stdio.h>

/* A message describes its grid within this many bytes. */
#define HEAD_BYTES 4096

#define FLAG_ALONG_GRID 0x08

enum
{
  MEMBER,
  TIME,
  LEVEL,
  N_KEYS
};

typedef struct
{
  GDALRasterBandH band;
  const char *element, *level_kind; /* such as "UOGRD" and "DBSL" */
  double keys[N_KEYS];
  double run; /* when its forecast starts */
} Message;

/* The source of an element's array. */
typedef struct
{
  GArray *messages;
  GArray *axes[N_KEYS]; /* of the keys that occur, in order */
} Element;

static gboolean
fail_with_reason (GError **error)
{
  g_autofree char *reason = qd_gdal_take_message ();

  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("The GRIB file is damaged, or is of a kind that GDAL cannot read. %s"),
                  reason);
}

static const char *
get_item (GDALRasterBandH band, const char *name)
{
  const char *text = gdal.GDALGetMetadataItem (band, name, NULL);

  return text != NULL ? text : "";
}

/* A level is named as in "0-DBSL". */
static Message
describe_message (GDALRasterBandH band)
{
  const char *level = get_item (band, "GRIB_SHORT_NAME"), *dash = strrchr (level, '-');

  return (Message){ band,
                    get_item (band, "GRIB_ELEMENT"),
                    dash != NULL ? dash + 1 : "",
                    { [TIME] = g_ascii_strtod (get_item (band, "GRIB_VALID_TIME"), NULL),
                      [LEVEL] = g_ascii_strtod (level, NULL) },
                    g_ascii_strtod (get_item (band, "GRIB_REF_TIME"), NULL) };
}

/* Messages that are alike are the members of an ensemble. */
static void
add_message (GArray *messages, Message message)
{
  for (guint i = 0; i < messages->len; i++)
    {
      const Message *other = &g_array_index (messages, Message, i);

      message.keys[MEMBER] += other->keys[TIME] == message.keys[TIME]
                              && other->keys[LEVEL] == message.keys[LEVEL]
                              && other->run == message.run;
    }
  g_array_append_val (messages, message);
}

/* Of forecasts for the same time, the newest. NULL if there is none. */
static GDALRasterBandH
find_band (const Element *element, const gsize indices[N_KEYS])
{
  const Message *found = NULL;

  for (guint i = 0; i < element->messages->len; i++)
    {
      const Message *message = &g_array_index (element->messages, Message, i);
      gboolean fits = found == NULL || message->run > found->run;

      for (int k = 0; k < N_KEYS; k++)
        fits &= message->keys[k] == g_array_index (element->axes[k], double, indices[k]);
      found = fits ? message : found;
    }
  return found != NULL ? found->band : NULL;
}

/* GDAL only warns of a message that is on another grid than the first. */
static gboolean
read_map (GDALRasterBandH band, const gsize start[2], const gsize count[2], double *values)
{
  int has_missing = FALSE;
  double missing;

  gdal.CPLErrorReset ();
  if (band != NULL
      && (gdal.GDALRasterIO (band, GF_Read, start[1], start[0], count[1], count[0], values,
                             count[1], count[0], GDT_Float64, 0, 0)
              != CE_None
          || gdal.CPLGetLastErrorType () != CE_None))
    return FALSE;

  missing = band != NULL ? gdal.GDALGetRasterNoDataValue (band, &has_missing) : NAN;
  for (gsize i = 0; i < count[0] * count[1]; i++)
    if (band == NULL || (has_missing && values[i] == missing))
      values[i] = NAN;
  return TRUE;
}

static gboolean
read_maps (const QdStoreArray *array,
           const gsize *start,
           const gsize *count,
           double *values,
           GError **error)
{
  for (gsize i = 0; i < count[MEMBER] * count[TIME] * count[LEVEL]; i++)
    {
      const gsize indices[] = { start[MEMBER] + i / count[LEVEL] / count[TIME],
                                start[TIME] + i / count[LEVEL] % count[TIME],
                                start[LEVEL] + i % count[LEVEL] };

      if (!read_map (find_band (array->source, indices), start + N_KEYS, count + N_KEYS,
                     values + i * count[N_KEYS] * count[N_KEYS + 1]))
        return fail_with_reason (error);
    }
  return TRUE;
}

static gboolean
read_axis (const QdStoreArray *axis,
           const gsize *start,
           const gsize *count,
           double *values,
           GError **error)
{
  memcpy (values, &g_array_index ((GArray *) axis->source, double, *start),
          *count * sizeof *values);
  return TRUE;
}

/* Elements with the same @values share one axis. Returns its name. */
static const char *
add_axis (QdStore *store, const char *kind, const char *units, GArray *values)
{
  g_autofree char *name = g_strdup (kind);
  QdStoreArray *axis;

  for (guint i = 0; i < store->arrays->len; i++)
    {
      axis = store->arrays->pdata[i];
      if (axis->n_dims != 1 || !g_str_has_prefix (axis->name, kind))
        continue;
      if (axis->lengths[0] == values->len
          && memcmp (((GArray *) axis->source)->data, values->data, values->len * sizeof (double))
                 == 0)
        return axis->name;
      g_free (name);
      name = g_strdup_printf ("%s%u", kind, store->arrays->len);
    }

  axis = qd_store_add_array (store, name);
  qd_store_add_dim (axis, name, values->len);
  qd_store_set_text (&axis->attributes, "units", units);
  axis->read = read_axis;
  axis->source = g_array_ref (values);
  axis->free_source = (GDestroyNotify) g_array_unref;
  return axis->name;
}

static GArray *
list_keys (const GArray *messages, int key)
{
  GArray *axis = g_array_sized_new (FALSE, FALSE, sizeof (double), messages->len);
  g_autofree double *all = g_new (double, messages->len);

  for (guint i = 0; i < messages->len; i++)
    all[i] = g_array_index (messages, Message, i).keys[key];
  qd_sort_doubles (all, messages->len);
  for (guint i = 0; i < messages->len; i++)
    if (i == 0 || all[i] != all[i - 1])
      g_array_append_val (axis, all[i]);
  return axis;
}

static void
free_element (gpointer data)
{
  g_autofree Element *element = data;

  g_array_unref (element->messages);
  for (int k = 0; k < N_KEYS; k++)
    g_array_unref (element->axes[k]);
}

/* GDAL's comment is as in "u-component of current [m/s]". */
static void
describe_element (QdStoreArray *array, const Message *first)
{
  g_auto (GStrv) parts = g_strsplit_set (get_item (first->band, "GRIB_COMMENT"), "[]", 3);

  qd_store_set_text (&array->attributes, "long_name", parts[0]);
  qd_store_set_text (&array->attributes, "units", parts[0] != NULL ? parts[1] : NULL);
  qd_store_set_text (&array->attributes, "standard_name",
                     g_str_equal (first->element, "SPC")    ? "sea_water_speed"
                     : g_str_equal (first->element, "DIRC") ? "sea_water_velocity_to_direction"
                                                            : NULL);
}

/* @map has the dimensions of rows and columns. */
static void
add_element (QdStore *store, GArray *messages, gboolean is_first_kind, const QdStoreArray *map)
{
  const Message *first = (const Message *) messages->data;
  const gboolean is_depth = g_str_equal (first->level_kind, "DBSL");
  const char *kinds[] = { "member", "time", is_depth ? "depth" : first->level_kind },
             *units[] = { NULL, "seconds since 1970-01-01", is_depth ? "m" : NULL };
  g_autofree char *name =
      g_strjoin ("_", first->element, is_first_kind ? NULL : first->level_kind, NULL);
  QdStoreArray *array = qd_store_add_array (store, name);
  Element *element = g_new (Element, 1);

  element->messages = g_array_ref (messages);
  array->source = element;
  array->free_source = free_element;
  array->read = read_maps;
  describe_element (array, first);
  for (int k = 0; k < N_KEYS; k++)
    {
      element->axes[k] = list_keys (messages, k);
      qd_store_add_dim (array, add_axis (store, kinds[k], units[k], element->axes[k]),
                        element->axes[k]->len);
    }
  for (int i = 0; i < 2; i++)
    qd_store_add_dim (array, map->dim_names[i], map->lengths[i]);
}

static void
add_elements (QdStore *store, const QdStoreArray *map)
{
  g_autoptr (GPtrArray) elements = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                         added = g_hash_table_new (g_str_hash, g_str_equal);

  for (int i = 1; i <= gdal.GDALGetRasterCount (store->dataset); i++)
    {
      const Message message = describe_message (gdal.GDALGetRasterBand (store->dataset, i));
      g_autofree char *name = g_strjoin (" ", message.element, message.level_kind, NULL);
      GArray *messages = g_hash_table_lookup (by_name, name);

      if (messages == NULL)
        {
          g_ptr_array_add (elements, messages = g_array_new (FALSE, FALSE, sizeof (Message)));
          g_hash_table_insert (by_name, g_steal_pointer (&name), messages);
        }
      add_message (messages, message);
    }

  for (guint i = 0; i < elements->len; i++)
    {
      GArray *messages = elements->pdata[i];

      add_element (store, messages,
                   g_hash_table_add (added, (gpointer) ((Message *) messages->data)->element), map);
    }
}

/* Gives @map the dimensions of the rows and the columns, whose names stay the store's. */
static gboolean
add_map (QdStore *store, QdStoreArray *map)
{
  static const char *const axes[3][2][2] = { { { "y", "m" }, { "x", "m" } },
                                             { { "rlat", NULL }, { "rlon", NULL } },
                                             { { "lat", "degrees_north" },
                                               { "lon", "degrees_east" } } };
  g_autoptr (QdCrs) crs = qd_gdal_describe_srs (gdal.GDALGetSpatialRef (store->dataset));
  const int lengths[] = { gdal.GDALGetRasterYSize (store->dataset),
                          gdal.GDALGetRasterXSize (store->dataset) };
  double transform[6];
  int kind;

  if (crs == NULL || gdal.GDALGetGeoTransform (store->dataset, transform) != CE_None)
    return FALSE;

  kind = !crs->is_lonlat ? 0 : strstr (crs->wkt, "DERIVINGCONVERSION") != NULL ? 1 : 2;
  qd_store_set_text (&store->attributes, "crs_wkt", crs->wkt);
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (GArray) centres = g_array_new (FALSE, FALSE, sizeof (double));

      for (int j = 0; j < lengths[i]; j++)
        g_array_append_val (
            centres, (double){ transform[i == 0 ? 3 : 0] + (j + 0.5) * transform[i == 0 ? 5 : 1] });
      map->dim_names[i] = (char *) add_axis (store, axes[kind][i][0], axes[kind][i][1], centres);
      map->lengths[i] = lengths[i];
    }
  return TRUE;
}

static gsize
read_number (const guint8 *bytes, int n)
{
  gsize number = 0;

  for (int i = 0; i < n; i++)
    number = number << 8 | bytes[i];
  return number;
}

/* The place of a message's "resolution and component flags", which may be beyond its @size bytes.
 * They are in section 2 of GRIB 1 and in section 3 of GRIB 2. */
static gsize
find_flags (const guint8 *message, gsize size)
{
  gsize at = 16, kind;

  if (message[7] == 1)
    return message[15] & 0x80 ? 8 + read_number (message + 8, 3) + 16 : size;

  for (int i = 0; i < 2 && at + 5 <= size && message[at + 4] != 3; i++)
    at += read_number (message + at, 4);
  if (at + 14 > size)
    return size;

  /* Templates 10 to 31 are those of projections. */
  kind = read_number (message + at + 12, 2);
  return at + (kind >= 10 && kind <= 31 ? 46 : 54);
}

/* Whether u and v follow the grid, which GDAL does not tell; -1 unless all messages agree. */
static int
read_component_flag (const char *path)
{
  FILE *file = fopen (path, "rbe");
  guint8 head[HEAD_BYTES];
  gboolean seen[2] = { FALSE, FALSE };

  for (off_t start = 0; file != NULL && fseeko (file, start, SEEK_SET) == 0;)
    {
      const gsize n_read = fread (head, 1, sizeof head, file);
      const guint8 *message = memmem (head, n_read, "GRIB", 4);
      const gsize size = message != NULL ? head + n_read - message : 0,
                  at = size >= 16 ? find_flags (message, size) : size;

      if (at >= size)
        break;
      seen[(message[at] & FLAG_ALONG_GRID) != 0] = TRUE;
      start +=
          message - head
          + MAX (message[7] == 1 ? read_number (message + 4, 3) : read_number (message + 12, 4),
                 at);
    }
  if (file != NULL)
    fclose (file);
  return seen[0] != seen[1] ? seen[1] : -1;
}

QdStore *
qd_grib_open (const char *path, GError **error)
{
  g_autoptr (QdStore) store = NULL;
  QdStoreArray map = { 0 };
  QdGdalDataset *dataset;
  int flag;

  if (!qd_gdal_load (error))
    return NULL;

  /* An index file beside it would give other names. */
  gdal.CPLErrorReset ();
  dataset =
      gdal.GDALOpenEx (path, GDAL_OF_RASTER | GDAL_OF_READONLY, (const char *[]){ "GRIB", NULL },
                       (const char *[]){ "USE_IDX=NO", NULL }, NULL);
  store = dataset != NULL ? qd_store_new (dataset, qd_gdal_close) : NULL;
  if (store == NULL || gdal.CPLGetLastErrorType () >= CE_Failure || !add_map (store, &map))
    {
      fail_with_reason (error);
      return NULL;
    }

  add_elements (store, &map);

  /* The attribute has the name that cfgrib gives it. */
  flag = read_component_flag (path);
  for (guint i = 0; i < store->arrays->len; i++)
    qd_store_set_number (&((QdStoreArray *) store->arrays->pdata[i])->attributes,
                         "GRIB_uvRelativeToGrid", flag);
  return g_steal_pointer (&store);
}
