#include "qd-apid-variables.h"

#include "qd-export-files.h"
#include "qd-memory-guard.h"
#include "qd-parameter-attributes.h"

/* The elements of arrays that nest deeper are each a variable. */
#define MAX_INDICES 8
/* netCDF-C allows 256, and endings are added. */
#define MAX_NAME_BYTES 200
#define BYTES_PER_SERIES 512
#define BYTES_PER_GROUP 4096

/* A byte that is not UTF-8 becomes U+FFFD. */
#define TEXT_GROWTH 3

/* xarray makes doubles of integers that have a _FillValue, and a double is exact up to here. */
#define MAX_EXACT_INTEGER ((QdInteger) 1 << 53)

/* What a series is an element of, and where. */
typedef struct
{
  const QdParameter *root;
  GString *pattern; /* its name with the indices left out: "wheel[].speed" */
  guint n_indices, indices[MAX_INDICES];
} Element;

/* The values that a variable has to hold. */
typedef struct
{
  guint64 n_integers, n_reals;
  QdIntegerSpan span;
} Contents;

/* The series that share a variable: the elements of an array, or else just one. */
typedef struct
{
  GPtrArray *series;
  char *pattern;
  guint n_indices, lengths[MAX_INDICES];
  guint max_samples, max_bits;
  guint64 count;
  gboolean is_calibrated, is_ever_derived;
  Contents values, raw;
} Group;

/* For one APID. */
typedef struct
{
  const QdPass *pass;
  QdNetcdfWriter *file;
  QdApidVariables *variables;
  GHashTable *names;      /* of variables and dimensions, to how often each was wanted */
  GHashTable *dimensions; /* by wanted name and length, to the index plus 1 */
  const char *time_name;

  /* Of the variables that are being added: packets, indices, samples and characters. */
  guint shape[1 + MAX_INDICES + 2], n_dimensions;
  gsize n_per_row;
} Definer;

static gboolean
find_element (const QdParameter *parameter, Element *element)
{
  const QdPartKey *part = parameter->part;

  if (part == NULL)
    {
      element->root = parameter;
      g_string_assign (element->pattern, parameter->name != NULL ? parameter->name : "");
      return TRUE;
    }
  if (!find_element (part->whole, element)
      || (part->member == NULL && element->n_indices == MAX_INDICES))
    return FALSE;
  if (part->member == NULL)
    element->indices[element->n_indices++] = part->index;
  g_string_append (element->pattern, part->member != NULL ? "." : "[]");
  g_string_append (element->pattern, part->member != NULL ? part->member : "");
  return TRUE;
}

/* Unless it @joins its array, an element stands for itself. */
static Element
get_element (const QdSeries *series, gboolean joins, GString *pattern)
{
  Element element = { .pattern = pattern };

  if (joins && find_element (series->parameter, &element))
    return element;
  return (Element){ series->parameter, g_string_assign (pattern, series->parameter->name) };
}

static void
add_contents (Contents *contents, const QdStatistics *statistics)
{
  QdIntegerSpan *span = &contents->span;

  if (statistics->n_integers > 0 && contents->n_integers == 0)
    *span = (QdIntegerSpan){ statistics->integer_min, statistics->integer_max };
  else if (statistics->n_integers > 0)
    *span = (QdIntegerSpan){ MIN (span->min, statistics->integer_min),
                             MAX (span->max, statistics->integer_max) };
  contents->n_integers += statistics->n_integers;
  contents->n_reals += statistics->n_reals;
}

static void
add_to_group (Group *group, const QdSeries *series, const Element *element)
{
  g_ptr_array_add (group->series, (gpointer) series);
  for (guint i = 0; i < element->n_indices; i++)
    group->lengths[i] = MAX (group->lengths[i], element->indices[i] + 1);
  group->max_samples = MAX (group->max_samples, series->max_samples);
  group->max_bits = MAX (group->max_bits, series->max_bits);
  group->count += series->count;
  group->is_calibrated |= series->is_calibrated;
  group->is_ever_derived |= series->is_ever_derived;
  add_contents (&group->values, &series->values);
  add_contents (&group->raw, &series->raw);
}

static void
group_free (gpointer data)
{
  Group *group = data;

  g_ptr_array_unref (group->series);
  g_free (group->pattern);
  g_free (group);
}

static const QdSeries *
get_first (const Group *group)
{
  return group->series->pdata[0];
}

/* By APID, and then in the order of the packet. */
static GPtrArray *
list_groups (const QdPass *pass, const QdPlots *plots)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func (group_free);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) pattern = g_string_new (NULL);

  for (guint i = 0; i < pass->series->len; i++)
    {
      const QdSeries *series = qd_pass_get_series (pass, i);
      const Element element = get_element (series, plots == NULL, pattern);
      g_autofree char *key = g_strdup_printf ("%u %p %p %s", series->apid, element.root,
                                              series->parameter->type, pattern->str);
      Group *group = g_hash_table_lookup (by_key, key);

      if (plots != NULL && qd_plots_find (plots, series) == plots->count)
        continue;
      if (group == NULL)
        {
          group =
              g_memdup2 (&(Group){ g_ptr_array_new (), g_strdup (pattern->str), element.n_indices },
                         sizeof *group);
          g_ptr_array_add (groups, group);
          g_hash_table_insert (by_key, g_steal_pointer (&key), group);
        }
      add_to_group (group, series, &element);
    }
  return groups;
}

/* "apid11_wheel_speed" and the @ending, with a number if that is taken. The definer owns it. */
static const char *
make_name (Definer *definer, const char *pattern, const char *ending)
{
  g_auto (GStrv) parts = g_strsplit (pattern, "[]", -1);
  g_autofree char *plain = g_strjoinv ("", parts), *word = qd_netcdf_make_word (plain, "");
  const char *end = word + MIN (strlen (word), MAX_NAME_BYTES);
  g_autofree char *wanted = NULL;
  guint n_wanted;
  char *name;

  g_utf8_validate (word, end - word, &end);
  wanted =
      g_strdup_printf ("apid%u_%.*s%s", definer->variables->apid, (int) (end - word), word, ending);
  n_wanted = MAX (GPOINTER_TO_UINT (g_hash_table_lookup (definer->names, wanted)), 1);
  for (name = g_strdup (wanted); g_hash_table_contains (definer->names, name);
       name = g_strdup_printf ("%s_%u", wanted, ++n_wanted))
    g_free (name);
  g_hash_table_insert (definer->names, name, GUINT_TO_POINTER (1));
  g_hash_table_insert (definer->names, g_steal_pointer (&wanted), GUINT_TO_POINTER (n_wanted));
  return name;
}

/* The members of an array's elements share its dimension. */
static void
extend_shape (Definer *definer, const char *pattern, const char *ending, gsize length)
{
  g_autofree char *key = g_strdup_printf ("%zu %s %s", length, ending, pattern);
  guint known = GPOINTER_TO_UINT (g_hash_table_lookup (definer->dimensions, key));

  if (known == 0)
    {
      known = 1
              + qd_netcdf_writer_add_dimension (definer->file, make_name (definer, pattern, ending),
                                                length);
      g_hash_table_insert (definer->dimensions, g_steal_pointer (&key), GUINT_TO_POINTER (known));
    }
  definer->shape[definer->n_dimensions++] = known - 1;
  definer->n_per_row = MIN ((double) definer->n_per_row * length, G_MAXUINT32);
}

static gsize
get_width (const Group *group)
{
  const QdParameterKind kind = get_first (group)->parameter->type->kind;
  const gsize n_bytes = MAX (qd_div_up (group->max_bits, 8), 1);

  return kind == QD_KIND_TEXT ? TEXT_GROWTH * n_bytes : kind == QD_KIND_BINARY ? 2 * n_bytes : 1;
}

static void
set_shape (Definer *definer, const Group *group)
{
  const char *end = group->pattern;

  definer->n_dimensions = definer->n_per_row = 1;
  for (guint i = 0; i < group->n_indices; i++)
    {
      g_autofree char *array = NULL;

      end = strstr (end, "[]") + strlen ("[]");
      array = g_strndup (group->pattern, end - group->pattern);
      extend_shape (definer, array, "_index", group->lengths[i]);
    }
  if (group->max_samples > 1)
    extend_shape (definer, group->pattern, "_sample", group->max_samples);
  if (!qd_parameter_type_is_numeric (get_first (group)->parameter->type))
    extend_shape (definer, group->pattern, "_length", get_width (group));
}

static QdPacketVariable *
add_variable (Definer *definer, const char *name, QdNetcdfType type, gboolean has_gaps)
{
  QdApidVariables *variables = definer->variables;
  QdPacketVariable *variable = g_new (QdPacketVariable, 1);

  *variable =
      (QdPacketVariable){ qd_netcdf_writer_add_variable (definer->file, name, type, definer->shape,
                                                         definer->n_dimensions),
                          type, definer->n_per_row, variables->row_bytes, has_gaps };
  variables->row_bytes += variable->n_per_row * qd_netcdf_type_get_size (type);
  g_ptr_array_add (variables->variables, variable);
  return variable;
}

static void
add_fill (Definer *definer, QdPacketVariable *variable, gboolean is_declared)
{
  const long double fill = qd_netcdf_type_is_real (variable->type)
                               ? NAN
                               : qd_netcdf_type_get_default_fill (variable->type);

  qd_netcdf_store (variable->fill, fill, variable->type);
  qd_netcdf_writer_add_numbers (definer->file, "_FillValue", variable->type, &fill, is_declared);
}

/* The narrowest that holds @span beside its default fill value, which readers hide even where
 * there are no gaps. */
static QdNetcdfType
choose_integer_type (QdIntegerSpan span)
{
  static const QdNetcdfType types[] = { QD_NETCDF_BYTE,   QD_NETCDF_UBYTE, QD_NETCDF_SHORT,
                                        QD_NETCDF_USHORT, QD_NETCDF_INT,   QD_NETCDF_UINT };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    {
      const QdInteger fill = (gint64) qd_netcdf_type_get_default_fill (types[i]);

      if (fill < 0 ? span.min > fill && span.max <= -fill : span.min >= 0 && span.max < fill)
        return types[i];
    }
  return span.max <= G_MAXINT64 ? QD_NETCDF_INT64 : QD_NETCDF_UINT64;
}

static QdNetcdfType
choose_number_type (const Group *group, const Contents *contents, gboolean is_raw)
{
  const QdParameterType *type = get_first (group)->parameter->type;

  if (contents->n_reals == 0 && contents->n_integers > 0)
    return choose_integer_type (qd_parameter_cover_states (type, contents->span));
  return is_raw && type->encoding == QD_ENCODING_IEEE_754 && type->bits == 32
                 && !group->is_ever_derived
             ? QD_NETCDF_FLOAT
             : QD_NETCDF_DOUBLE;
}

static void
add_names (Definer *definer, const Group *group, gboolean is_apart_raw)
{
  const char *description = get_first (group)->parameter->description;
  g_autofree char *original = g_strconcat (group->pattern, is_apart_raw ? ".raw" : "", NULL);
  g_autofree char *long_name =
      g_strconcat (description != NULL && *description != '\0' ? description : group->pattern,
                   is_apart_raw ? " (raw)" : "", NULL);

  qd_netcdf_writer_add_text (definer->file, "long_name", long_name);
  qd_netcdf_writer_add_text (definer->file, "original_name", original);
  qd_netcdf_writer_add_numbers (definer->file, "apid", QD_NETCDF_SHORT,
                                &(long double){ definer->variables->apid }, 1);
  qd_netcdf_writer_add_text (definer->file, "coordinates", definer->time_name);
}

static gboolean
has_gaps (const Definer *definer, guint64 n_values)
{
  return n_values / definer->n_per_row < definer->variables->n_rows;
}

/* With @presence_name, gaps are told by that variable. */
static const QdPacketVariable *
add_numbers (Definer *definer, const Group *group, gboolean is_apart_raw, const char *presence_name)
{
  const QdParameterType *type = get_first (group)->parameter->type;
  const Contents *contents = is_apart_raw ? &group->raw : &group->values;
  const gboolean is_raw = is_apart_raw || !group->is_calibrated;
  QdPacketVariable *variable =
      add_variable (definer, make_name (definer, group->pattern, is_apart_raw ? "_raw" : ""),
                    choose_number_type (group, contents, is_raw),
                    has_gaps (definer, contents->n_integers + contents->n_reals));

  add_fill (definer, variable,
            qd_netcdf_type_is_real (variable->type)
                || (variable->has_gaps && presence_name == NULL));
  add_names (definer, group, is_apart_raw);
  qd_netcdf_writer_add_text (definer->file, "ancillary_variables", presence_name);
  if (!is_apart_raw)
    qd_parameter_add_value_attributes (type, definer->file);
  if (is_raw)
    qd_parameter_add_raw_attributes (type, contents->span, variable->type, definer->file);
  return variable;
}

static const QdPacketVariable *
add_presence (Definer *definer, const char *name)
{
  const QdPacketVariable *variable = add_variable (definer, name, QD_NETCDF_BYTE, TRUE);

  qd_netcdf_writer_add_text (definer->file, "long_name", "whether the packet has the value");
  qd_netcdf_writer_add_numbers (definer->file, "flag_values", QD_NETCDF_BYTE,
                                (long double[]){ 0, 1 }, 2);
  qd_netcdf_writer_add_text (definer->file, "flag_meanings", "absent present");
  qd_netcdf_writer_add_text (definer->file, "coordinates", definer->time_name);
  return variable;
}

static const QdPacketVariable *
add_characters (Definer *definer, const Group *group)
{
  const QdPacketVariable *variable =
      add_variable (definer, make_name (definer, group->pattern, ""), QD_NETCDF_CHAR, TRUE);

  add_names (definer, group, FALSE);
  qd_netcdf_writer_add_text (definer->file, "_Encoding", "utf-8");
  if (get_first (group)->parameter->type->kind == QD_KIND_BINARY)
    qd_netcdf_writer_add_text (definer->file, "comment", "Bytes in hexadecimal");
  return variable;
}

static QdSeriesPlace
add_group_variables (Definer *definer, const Group *group)
{
  const QdIntegerSpan span = (group->is_calibrated ? group->raw : group->values).span;
  QdSeriesPlace place = { .n_samples = group->max_samples, .width = get_width (group) };
  const char *presence_name = NULL;

  set_shape (definer, group);
  if (has_gaps (definer, group->count) && MAX (-span.min, span.max) > MAX_EXACT_INTEGER)
    presence_name = make_name (definer, group->pattern, "_present");

  place.values = qd_parameter_type_is_numeric (get_first (group)->parameter->type)
                     ? add_numbers (definer, group, FALSE, presence_name)
                     : add_characters (definer, group);
  if (group->is_calibrated)
    place.raw = add_numbers (definer, group, TRUE, presence_name);
  if (presence_name != NULL)
    place.presence = add_presence (definer, presence_name);
  return place;
}

static void
add_group (Definer *definer, const Group *group)
{
  QdSeriesPlace place = add_group_variables (definer, group);
  g_autoptr (GString) pattern = g_string_new (NULL);

  for (guint i = 0; i < group->series->len; i++)
    {
      const QdSeries *series = group->series->pdata[i];
      const Element element = get_element (series, group->n_indices > 0, pattern);

      place.first_sample = 0;
      for (guint k = 0; k < group->n_indices; k++)
        place.first_sample = place.first_sample * group->lengths[k] + element.indices[k];
      place.first_sample *= group->max_samples;
      g_hash_table_insert (definer->variables->places, (gpointer) series->parameter,
                           g_memdup2 (&place, sizeof place));
    }
}

/* Times can repeat, go back or be missing, which CF allows only of an auxiliary coordinate. */
static void
add_time (Definer *definer)
{
  const QdPass *pass = definer->pass;
  QdNetcdfWriter *file = definer->file;
  QdPacketVariable *time;

  definer->time_name = make_name (definer, "time", "");
  definer->variables->time = time =
      add_variable (definer, definer->time_name, QD_NETCDF_DOUBLE, FALSE);
  add_fill (definer, time, TRUE);
  qd_netcdf_writer_add_text (file, "long_name",
                             pass->uses_frame_time ? "frame time" : "spacecraft time");
  if (pass->clock != QD_TIME_CALENDAR)
    {
      qd_netcdf_writer_add_text (file, "units", "s");
      qd_netcdf_writer_add_text (file, "comment", "The epoch is not known.");
      return;
    }
  qd_netcdf_writer_add_text (file, "standard_name", "time");
  qd_netcdf_writer_add_text (file, "units", "seconds since 1958-01-01 00:00:00");
  qd_netcdf_writer_add_text (file, "calendar", "proleptic_gregorian");
  qd_netcdf_writer_add_text (file, "units_metadata", "leap_seconds: none");
  qd_netcdf_writer_add_text (file, "time_scale",
                             pass->time_scale != NULL ? pass->time_scale : "unknown");
  qd_netcdf_writer_add_text (
      file, "comment",
      pass->time_scale != NULL
          ? "Dates are in the time_scale, and have not been converted."
          : "Dates are those of the spacecraft's clock. Where the dictionary gives no epoch, its days are taken to count from 1958.");
}

static void
apid_variables_free (gpointer data)
{
  QdApidVariables *variables = data;

  g_ptr_array_unref (variables->variables);
  g_hash_table_unref (variables->places);
  g_free (variables);
}

static QdApidVariables *
begin_apid (Definer *definer, guint apid)
{
  const QdPass *pass = definer->pass;
  QdApidVariables *variables = definer->variables = g_new (QdApidVariables, 1);
  const char *name;

  *variables =
      (QdApidVariables){ apid, pass->n_decoded[apid], 0, g_ptr_array_new_with_free_func (g_free),
                         .places = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  g_hash_table_remove_all (definer->names);
  g_hash_table_remove_all (definer->dimensions);

  name = make_name (definer, QD_INDEX_HEADING, "");
  definer->shape[0] = qd_netcdf_writer_add_dimension (definer->file, name, variables->n_rows);
  definer->n_dimensions = definer->n_per_row = 1;
  variables->index = add_variable (
      definer, name, pass->counts.packets <= G_MAXINT32 ? QD_NETCDF_INT : QD_NETCDF_INT64, FALSE);
  qd_netcdf_writer_add_text (definer->file, "long_name", "packet's number in the capture, from 0");
  if (pass->clock != QD_TIME_PACKETS)
    add_time (definer);
  return variables;
}

static gboolean
check_room (const GPtrArray *groups, GError **error)
{
  gsize size = 0;

  for (guint i = 0; i < groups->len; i++)
    size +=
        BYTES_PER_GROUP + qd_parameter_measure_attributes (get_first (groups->pdata[i])->parameter);
  return qd_memory_guard_check (size, error);
}

GPtrArray *
qd_apid_variables_define (const QdPass *pass,
                          const QdPlots *plots,
                          QdNetcdfWriter *file,
                          GError **error)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func (apid_variables_free), groups = NULL;
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                         dimensions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Definer definer = { pass, file, NULL, names, dimensions };

  if (!qd_memory_guard_check (qd_pass_measure_listing (pass, BYTES_PER_SERIES), error)
      || !check_room (groups = list_groups (pass, plots), error))
    return NULL;

  for (guint i = 0; i < groups->len; i++)
    {
      const guint apid = get_first (groups->pdata[i])->apid;

      if (definer.variables == NULL || definer.variables->apid != apid)
        g_ptr_array_add (all, begin_apid (&definer, apid));
      add_group (&definer, groups->pdata[i]);
      if (definer.n_per_row == G_MAXUINT32 && !qd_memory_guard_fail (error))
        return NULL;
    }
  return g_steal_pointer (&all);
}
