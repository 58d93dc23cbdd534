#include "qd-csv-rows.h"

#include "qd-digits.h"
#include "qd-export-files.h"
#include "qd-layout-plans.h"
#include "qd-memory-guard.h"
#include "qd-packet-time.h"

/* A few bytes of a packet can make very long rows, so they are written out at about this size. */
#define MAX_TEXT_BYTES (2 << 20)
/* For a row's index, time, time scale and end. */
#define ROOM_BESIDE_CELLS ((gsize) 4 * QD_DIGITS_ROOM)

typedef struct
{
  const QdSeries *const *series;
  guint n_series;
} Sheet;

struct _QdCsvColumns
{
  const QdPass *pass;
  gboolean is_table;
  Sheet sheets[QD_N_APIDS];
  QdLayoutPlans *plans;
};

typedef enum
{
  CELL_UNSIGNED,
  CELL_SIGNED,
  CELL_REAL,
  CELL_TEXT, /* a label, a text or bytes */
  CELL_END,  /* of a row */
} CellKind;

/* A plan lists the cells that are not empty, row after row. */
typedef struct
{
  CellKind kind;
  guint source; /* a column of values; a field for CELL_TEXT */
  guint sample;
  guint n_commas; /* before it */
} Cell;

static gboolean
has_raw_column (const QdSeries *series)
{
  return series->is_calibrated || series->parameter->type->kind == QD_KIND_STATE;
}

static Cell
plan_number (const QdLayout *layout, guint column, guint sample, guint n_commas)
{
  const guint encoding = qd_column_get_encoding (qd_layout_get_op (layout, column));

  return (Cell){ encoding == QD_ENCODING_IEEE_754   ? CELL_REAL
                 : encoding == QD_ENCODING_UNSIGNED ? CELL_UNSIGNED
                                                    : CELL_SIGNED,
                 column, sample, n_commas };
}

/* A flag of one bit is written as that bit. */
static Cell
plan_value (const QdLayout *layout, const QdPacketField *field, guint n_commas)
{
  const QdParameterType *type = field->parameter->type;

  if (type->kind == QD_KIND_NUMBER ? type->n_codes == 0
                                   : type->kind == QD_KIND_FLAG && field->bits == 1)
    return plan_number (layout, field->column, field->sample, n_commas);
  return (Cell){ CELL_TEXT, field - qd_layout_get_field (layout, 0), field->sample, n_commas };
}

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  return (int) ((const Cell *) a)->sample - (int) ((const Cell *) b)->sample;
}

/* Commas are first counted from the start of the row, and at the end from the cell before. */
static void
make_plan (gconstpointer data, const QdLayout *layout, GArray *plan)
{
  const Sheet *sheet = &((const QdCsvColumns *) data)->sheets[layout->apid];
  guint n_commas = 0, n_samples = 0;

  for (guint i = 0; i < sheet->n_series; i++)
    {
      const QdSeries *series = sheet->series[i];
      const QdPacketField *field =
          series->apid == layout->apid ? qd_layout_find_field (layout, series->parameter) : NULL;

      for (; field != NULL; field = field->earlier > 0 ? field - field->earlier : NULL)
        {
          const Cell cells[] = { plan_value (layout, field, n_commas + 1),
                                 has_raw_column (series) ? plan_number (layout, field->raw_column,
                                                                        field->sample, n_commas + 2)
                                                         : (Cell){ 0 } };

          g_array_append_vals (plan, cells, 1 + has_raw_column (series));
          n_samples = MAX (n_samples, field->sample + 1);
        }
      n_commas += 1 + has_raw_column (series);
    }
  for (guint sample = 0; sample < n_samples; sample++)
    g_array_append_val (plan, ((Cell){ CELL_END, 0, sample, n_commas }));

  g_array_sort (plan, compare_samples);
  for (guint i = plan->len; i-- > 1;)
    if (g_array_index (plan, Cell, i - 1).kind != CELL_END)
      g_array_index (plan, Cell, i).n_commas -= g_array_index (plan, Cell, i - 1).n_commas;
}

QdCsvColumns *
qd_csv_columns_new (const QdPass *pass, const QdPlots *plots, int threads)
{
  const QdSeries *const *series = (const QdSeries *const *) pass->series->pdata;
  QdCsvColumns *columns = g_new0 (QdCsvColumns, 1);

  columns->pass = pass;
  columns->is_table = plots != NULL;
  columns->plans = qd_layout_plans_new (make_plan, columns, sizeof (Cell), threads);
  for (guint i = 0; plots == NULL && i < pass->series->len; i++)
    if (columns->sheets[series[i]->apid].n_series++ == 0)
      columns->sheets[series[i]->apid].series = &series[i];
  for (guint i = 0; plots != NULL && i < plots->count; i++)
    columns->sheets[plots->series[i]->apid] = (Sheet){ plots->series, plots->count };
  return columns;
}

void
qd_csv_columns_free (QdCsvColumns *columns)
{
  qd_layout_plans_free (columns->plans);
  g_free (columns);
}

static const char *
get_time_scale (const QdCsvColumns *columns)
{
  return columns->is_table ? columns->pass->time_scale : NULL;
}

char *
qd_csv_columns_make_header (const QdCsvColumns *columns, guint apid)
{
  const Sheet *sheet = &columns->sheets[apid];
  GString *row;

  if (sheet->n_series == 0)
    return NULL;

  row = g_string_new (columns->is_table ? QD_INDEX_HEADING ",time" : QD_INDEX_HEADING);
  for (guint i = 0; i < sheet->n_series; i++)
    {
      const QdSeries *series = sheet->series[i];
      g_autofree char *name = columns->is_table
                                  ? g_strdup_printf ("%u/%s", series->apid, series->parameter->name)
                                  : g_strdup (series->parameter->name);
      g_autofree char *raw_name = g_strconcat (name, ".raw", NULL);

      qd_text_append_cell (g_string_append_c (row, ','), name);
      if (has_raw_column (series))
        qd_text_append_cell (g_string_append_c (row, ','), raw_name);
    }
  g_string_append (row, get_time_scale (columns) != NULL ? ",time_scale\n" : "\n");
  return g_string_free (row, FALSE);
}

QdCsvRows *
qd_csv_rows_new (const QdCsvColumns *columns)
{
  QdCsvRows *rows = g_new (QdCsvRows, 1);

  *rows = (QdCsvRows){ .text = g_string_new (NULL),
                       .pieces = g_array_new (FALSE, FALSE, sizeof (QdCsvPiece)),
                       .columns = columns,
                       .order = g_array_new (FALSE, FALSE, sizeof (guint)),
                       .scratch = g_string_new (NULL),
                       .day = NAN };
  return rows;
}

void
qd_csv_rows_free (QdCsvRows *rows)
{
  g_string_free (rows->text, TRUE);
  g_array_unref (rows->pieces);
  g_array_unref (rows->order);
  g_free (rows->values);
  g_string_free (rows->scratch, TRUE);
  g_free (rows);
}

static char *
put_date (QdCsvRows *rows, char *out, double time)
{
  const double rounded = round (time * 1e6) / 1e6, second = floor (rounded);
  const double day = floor (second / QD_SECONDS_PER_DAY);
  guint in_day;

  if (!isfinite (rounded))
    return out;
  if (day != rows->day)
    rows->date = qd_label_date (second);
  rows->day = day;
  in_day = CLAMP (second - day * QD_SECONDS_PER_DAY, 0, QD_SECONDS_PER_DAY - 1);

  out = stpcpy (stpcpy (out, rows->date.text), "T");
  out = stpcpy (qd_digits_put_padded (out, in_day / 3600, 2), ":");
  out = stpcpy (qd_digits_put_padded (out, in_day / 60 % 60, 2), ":");
  out = stpcpy (qd_digits_put_padded (out, in_day % 60, 2), ".");
  return qd_digits_put_padded (out, MIN (lround ((rounded - second) * 1e6), 999999), 6);
}

static char *
put_time (QdCsvRows *rows, char *out, double time)
{
  const QdTimeBase clock = rows->columns->pass->clock;

  *out++ = ',';
  if (clock == QD_TIME_CALENDAR)
    return put_date (rows, out, time);
  return clock == QD_TIME_SECONDS && isfinite (time * 1e6) ? qd_digits_put_double (out, time) : out;
}

static void
append_text (QdCsvRows *rows, const QdPacket *packet, const QdPacketField *field)
{
  const char *label;

  if (!qd_parameter_type_is_numeric (field->parameter->type))
    {
      qd_packet_append_value (packet, field, G_MAXSIZE, g_string_truncate (rows->scratch, 0));
      qd_text_append_cell (rows->text, rows->scratch->str);
    }
  else if ((label = qd_packet_get_label (packet, field)) != NULL)
    qd_text_append_cell (rows->text, label);
  else
    qd_packet_append_number (packet, field->column, rows->text);
}

/* The room for a row, apart from labels and texts. A series has at most two columns, and a table
 * may have it several times. */
static gsize
measure_row (const QdCsvColumns *columns, const QdLayout *layout)
{
  const gsize n_series = columns->sheets[layout->apid].n_series;
  const gsize n_present = columns->is_table ? n_series : MIN (n_series, layout->fields->len);

  return ROOM_BESIDE_CELLS + 2 * (n_series + n_present * QD_DIGITS_ROOM);
}

/* Appends the row of packet @index whose cells start at @cell. Returns the cell after them. */
static const Cell *
append_row (QdCsvRows *rows, guint index, double time, const Cell *cell)
{
  const QdPacket packet = qd_packet_batch_get_packet (rows->batch, index);
  const guint64 *const values = packet.values;
  const gsize stride = packet.stride;
  const gsize room = measure_row (rows->columns, packet.layout);
  char *out = qd_digits_reserve (rows->text, room);

  out = qd_digits_put_unsigned (out, rows->batch->first_index + index);
  if (rows->columns->is_table)
    out = put_time (rows, out, time);
  for (;; cell++)
    {
      const Cell next = *cell;

      *out = ',';
      if (G_UNLIKELY (next.n_commas > 1))
        memset (out, ',', next.n_commas);
      out += next.n_commas;

      if (next.kind == CELL_UNSIGNED)
        out = qd_digits_put_unsigned (out, values[next.source * stride]);
      else if (next.kind == CELL_SIGNED)
        out = qd_digits_put_signed (out, values[next.source * stride]);
      else if (next.kind == CELL_REAL)
        {
          const double value = qd_bits_to_double (values[next.source * stride]);

          out = isnan (value) ? out : qd_digits_put_double (out, value);
        }
      else if (next.kind == CELL_TEXT)
        {
          qd_digits_commit (rows->text, out);
          append_text (rows, &packet, qd_layout_get_field (packet.layout, next.source));
          out = qd_digits_reserve (rows->text, room);
        }
      else
        break;
    }
  if (get_time_scale (rows->columns) != NULL)
    out = stpcpy (stpcpy (out, ","), get_time_scale (rows->columns));
  qd_digits_commit (rows->text, stpcpy (out, "\n"));
  return cell + 1;
}

static void
end_piece (QdCsvRows *rows, guint apid)
{
  QdCsvPiece *last = rows->pieces->len > 0
                         ? &g_array_index (rows->pieces, QdCsvPiece, rows->pieces->len - 1)
                         : NULL;

  if (last != NULL && (last->apid == apid || rows->columns->is_table))
    last->end = rows->text->len;
  else
    g_array_append_val (rows->pieces, ((QdCsvPiece){ apid, rows->text->len }));
}

/* Returns whether all the packet's rows are done. */
static gboolean
append_packet (QdCsvRows *rows, guint index, const GArray *plan)
{
  const QdPass *pass = rows->columns->pass;
  const QdLayout *layout = qd_packet_batch_get_layout (rows->batch, index);
  const Cell *cells = (const Cell *) plan->data;
  double time = qd_pass_get_own_time (pass, rows->batch, index);

  if (!isnan (time))
    {
      rows->time = time;
      rows->knows_time = TRUE;
    }
  else if (plan->len > 0 && qd_pass_lends_time (pass, layout))
    {
      if (!rows->knows_time)
        return FALSE;
      time = rows->time;
    }

  while (rows->cell < plan->len)
    {
      rows->cell = append_row (rows, index, time, cells + rows->cell) - cells;
      end_piece (rows, layout->apid);
      if (rows->text->len >= MAX_TEXT_BYTES
          || !qd_memory_guard_grow (&rows->granted, rows->text->len, NULL))
        return FALSE;
    }
  return TRUE;
}

/* Returns whether those are the last rows. */
static gboolean
format_rows (QdCsvRows *rows)
{
  const QdLayout *layout = NULL;
  const GArray *plan = NULL;

  g_string_truncate (rows->text, 0);
  g_array_set_size (rows->pieces, 0);
  for (; rows->packet < rows->order->len; rows->packet++, rows->cell = 0)
    {
      const guint index = g_array_index (rows->order, guint, rows->packet);

      if (plan == NULL || qd_packet_batch_get_layout (rows->batch, index) != layout)
        {
          layout = qd_packet_batch_get_layout (rows->batch, index);
          plan = qd_layout_plans_get (rows->columns->plans, layout);
        }
      if (plan == NULL)
        return rows->batch->lacks_memory = TRUE;
      if (!append_packet (rows, index, plan))
        return FALSE;
    }
  return TRUE;
}

/* Files by APID get their packets sorted by APID, so that each is written to once a batch. */
static void
order_packets (QdCsvRows *rows, const QdPacketBatch *batch)
{
  guint *order = (guint *) g_array_set_size (rows->order, batch->n_packets)->data;
  guint places[QD_N_APIDS];

  for (guint i = 0, place = 0; i < batch->n_tallies; place += batch->tallies[i++].n_packets)
    places[batch->tallies[i].apid] = place;
  for (guint i = 0; i < batch->n_packets; i++)
    order[rows->columns->is_table ? i : places[qd_packet_batch_get_layout (batch, i)->apid]++] = i;
}

void
qd_csv_rows_begin (QdCsvRows *rows, QdPacketBatch *batch)
{
  const gsize value_bytes = batch->n_values * sizeof *batch->values;

  g_clear_pointer (&rows->values, g_free);
  rows->batch = batch;
  rows->packet = rows->cell = 0;
  rows->knows_time = !rows->columns->is_table || rows->columns->pass->clock == QD_TIME_PACKETS;
  rows->time = NAN;
  order_packets (rows, batch);
  rows->is_done = format_rows (rows);
  if (rows->is_done)
    return;
  if (qd_memory_guard_charge (value_bytes, NULL))
    batch->values = rows->values = g_memdup2 (batch->values, value_bytes);
  else
    rows->is_done = batch->lacks_memory = TRUE;
}

void
qd_csv_rows_continue (QdCsvRows *rows)
{
  rows->is_done = format_rows (rows);
  if (rows->is_done)
    g_clear_pointer (&rows->values, g_free);
}
