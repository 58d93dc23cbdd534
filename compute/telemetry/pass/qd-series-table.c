#include "qd-series-table.h"

#include "qd-memory-guard.h"

#define MAX_REMEMBERED_LAYOUTS 4096
#define TABLE_BYTES_PER_SERIES 48
#define ADDING_NS_PER_FIELD 20

/* Series are dealt to the shares in rows, so that threads seldom write to one cache line. */
#define N_SHARES 16
#define SERIES_IN_A_ROW 32

typedef enum
{
  COLUMN_NONE,
  COLUMN_INTEGERS,
  COLUMN_SHIFTED, /* see qd_column_get_shift () */
  COLUMN_REALS,
} ColumnKind;

typedef struct
{
  guint index : 30;
  guint kind : 2;
} Column;

/* All that adding a field needs, in one place: cache misses are most of its time. */
typedef struct
{
  QdSeries *series;
  Column values, raw;
} Term;

typedef struct
{
  QdTrackedSeries **series;         /* for each field */
  guint share_starts[N_SHARES + 1]; /* among the terms */
  Term terms[];                     /* by share, and then in the order of the fields */
} LayoutSeries;

typedef struct
{
  const LayoutSeries *known;
  const QdSummary *summaries;
  const guint8 *decreases; /* mostly NULL */
  gsize n_packets;
} NotedUse;

struct _QdSeriesTable
{
  GPtrArray *all;
  GHashTable *by_key;    /* a set, by APID and parameter */
  GHashTable *by_layout; /* LayoutSeries, by the layout's id */
  GArray *noted;
  gsize n_noted_fields;
  gsize granted; /* by the memory guard */
};

static guint
series_hash (gconstpointer key)
{
  const QdSeries *series = key;

  return g_direct_hash (series->parameter) * 31 + series->apid;
}

static gboolean
series_equal (gconstpointer a, gconstpointer b)
{
  const QdSeries *series = a, *other = b;

  return series->apid == other->apid && series->parameter == other->parameter;
}

static void
layout_series_free (gpointer known)
{
  g_free (((LayoutSeries *) known)->series);
  g_free (known);
}

QdSeriesTable *
qd_series_table_new (GPtrArray *all)
{
  QdSeriesTable *table = g_new (QdSeriesTable, 1);

  *table = (QdSeriesTable){ all, g_hash_table_new (series_hash, series_equal),
                            g_hash_table_new_full (NULL, NULL, NULL, layout_series_free),
                            g_array_new (FALSE, FALSE, sizeof (NotedUse)) };
  return table;
}

void
qd_series_table_free (QdSeriesTable *table)
{
  g_hash_table_unref (table->by_key);
  g_hash_table_unref (table->by_layout);
  g_array_unref (table->noted);
  g_free (table);
}

static LayoutSeries *
look_up (const QdSeriesTable *table, const QdLayout *layout)
{
  return g_hash_table_lookup (table->by_layout, GSIZE_TO_POINTER (layout->id));
}

gboolean
qd_series_table_knows (const QdSeriesTable *table, const QdLayout *layout)
{
  return look_up (table, layout) != NULL;
}

QdTrackedSeries **
qd_series_table_get (const QdSeriesTable *table, const QdLayout *layout)
{
  return look_up (table, layout)->series;
}

static QdTrackedSeries *
find_series (QdSeriesTable *table, guint apid, const QdPacketField *field, guint64 first_packet)
{
  const QdParameterType *type = field->parameter->type;
  QdTrackedSeries *tracked =
      g_hash_table_lookup (table->by_key, &(QdSeries){ apid, field->parameter });

  if (tracked != NULL)
    return tracked;
  tracked = g_new0 (QdTrackedSeries, 1);
  tracked->series = (QdSeries){
    apid,
    field->parameter,
    table->all->len,
    .first_packet = first_packet,
    .is_calibrated =
        !field->is_derived && (type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0),
    .is_header = field->is_time || field->bit_offset < 8 * QD_PACKET_HEADER_BYTES,
  };
  tracked->alarm.counts = tracked->series.alarms;
  g_hash_table_add (table->by_key, tracked);
  g_ptr_array_add (table->all, tracked);
  return tracked;
}

static Column
describe_column (const QdLayout *layout, guint index)
{
  const QdColumnOp op = *qd_layout_get_op (layout, index);

  return (Column){ index, qd_column_is_real (op)         ? COLUMN_REALS
                          : qd_column_get_shift (op) > 0 ? COLUMN_SHIFTED
                                                         : COLUMN_INTEGERS };
}

static Term
describe_field (const QdLayout *layout, const QdPacketField *field, QdSeries *series)
{
  Term term = { series };

  if (qd_parameter_type_is_numeric (field->parameter->type))
    {
      term.values = describe_column (layout, field->column);
      if (series->is_calibrated)
        term.raw = describe_column (layout, field->raw_column);
    }
  return term;
}

static guint
get_share (const QdTrackedSeries *tracked)
{
  return tracked->series.order / SERIES_IN_A_ROW % N_SHARES;
}

static LayoutSeries *
add_layout (QdSeriesTable *table, const QdLayout *layout, guint64 first_packet)
{
  const guint n_fields = layout->fields->len;
  LayoutSeries *known = g_malloc0 (sizeof *known + n_fields * sizeof (Term));

  known->series = g_new (QdTrackedSeries *, n_fields + 1);
  for (guint i = 0; i < n_fields; i++)
    {
      const QdPacketField *field = qd_layout_get_field (layout, i);
      QdSeries *series;

      known->series[i] = find_series (table, layout->apid, field, first_packet);
      series = &known->series[i]->series;
      series->max_samples = MAX (series->max_samples, field->sample + 1);
      series->max_bits = MAX (series->max_bits, field->bits);
      series->is_ever_derived |= field->is_derived;
      known->share_starts[get_share (known->series[i])]++;
    }
  /* A counting sort: the counts become the shares' ends, and filling moves those to their starts.
   */
  for (guint share = 1; share <= N_SHARES; share++)
    known->share_starts[share] += known->share_starts[share - 1];
  for (guint i = n_fields; i-- > 0;)
    known->terms[--known->share_starts[get_share (known->series[i])]] =
        describe_field (layout, qd_layout_get_field (layout, i), &known->series[i]->series);
  g_hash_table_insert (table->by_layout, GSIZE_TO_POINTER (layout->id), known);
  return known;
}

gboolean
qd_series_table_add_use (QdSeriesTable *table,
                         const QdPacketBatch *batch,
                         guint use,
                         GError **error)
{
  const QdLayout *layout = batch->uses[use].layout;
  const guint8 *decreases = ((const QdBatchStats *) batch->result)->decreases;
  NotedUse noted = { look_up (table, layout), qd_batch_stats_get_summaries (batch, use),
                     decreases != NULL ? decreases + batch->uses[use].first_column : NULL,
                     batch->uses[use].n_packets };
  /* Each field of a new layout may be a new series. */
  const gsize n_new = noted.known == NULL ? layout->fields->len + 1 : 0;

  if (!qd_memory_guard_charge (n_new * (sizeof (QdTrackedSeries) + TABLE_BYTES_PER_SERIES), error)
      || !qd_memory_guard_grow (&table->granted,
                                (table->all->len + n_new) * TABLE_BYTES_PER_SERIES
                                    + table->noted->len * sizeof noted,
                                error))
    return FALSE;
  if (noted.known == NULL)
    noted.known = add_layout (
        table, layout, batch->first_index + batch->tallies[batch->uses[use].tally].first_packet);
  g_array_append_vals (table->noted, &noted, layout->fields->len > 0);
  table->n_noted_fields += layout->fields->len;
  return TRUE;
}

static void
add_column (QdStatistics *total, Column column, const NotedUse *noted)
{
  const QdIntegerSummary *integers = &noted->summaries[column.index].integers;
  const QdRealSummary *reals = &noted->summaries[column.index].reals;
  const QdInteger shift = (QdInteger) (column.kind == COLUMN_SHIFTED) << 63,
                  min = integers->min + shift, max = integers->max + shift;
  const gsize n = noted->n_packets;

  if (column.kind == COLUMN_REALS)
    {
      total->real_min = total->n_reals > 0 ? MIN (total->real_min, reals->min) : reals->min;
      total->real_max = total->n_reals > 0 ? MAX (total->real_max, reals->max) : reals->max;
      total->real_sum += reals->sum;
      total->n_reals += reals->count;
      return;
    }
  total->integer_min = total->n_integers > 0 ? MIN (total->integer_min, min) : min;
  total->integer_max = total->n_integers > 0 ? MAX (total->integer_max, max) : max;
  total->integer_sum += integers->high_sum * ((QdInteger) 1 << 32) + integers->low_sum + shift * n;
  total->n_integers += n;
}

static void
add_term (const Term *term, const NotedUse *noted)
{
  QdSeries *series = term->series;

  series->count += noted->n_packets;
  if (term->values.kind == COLUMN_NONE)
    return;
  add_column (&series->values, term->values, noted);
  if (term->raw.kind != COLUMN_NONE)
    add_column (&series->raw, term->raw, noted);
  if (noted->decreases != NULL)
    series->n_decreases += noted->decreases[term->values.index];
}

static void
add_share (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  const QdSeriesTable *table = data;

  for (guint i = 0; i < table->noted->len; i++)
    {
      const NotedUse *noted = &g_array_index (table->noted, NotedUse, i);
      const guint *starts = &noted->known->share_starts[tile.first];

      for (guint k = starts[0]; k < starts[1]; k++)
        add_term (&noted->known->terms[k], noted);
    }
}

gboolean
qd_series_table_flush (QdSeriesTable *table, QdJob *job, GError **error)
{
  if (!qd_host_loop_run (&(QdLoop){ add_share, 1 }, N_SHARES,
                         (double) ADDING_NS_PER_FIELD * table->n_noted_fields, table, job, error))
    return FALSE;
  g_array_set_size (table->noted, 0);
  table->n_noted_fields = 0;
  if (g_hash_table_size (table->by_layout) >= MAX_REMEMBERED_LAYOUTS)
    g_hash_table_remove_all (table->by_layout);
  return TRUE;
}
