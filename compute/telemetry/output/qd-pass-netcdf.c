/* Values as NetCDF. A variable is one stretch of the file, so each APID gathers many rows in a slab
 * that is laid out likewise, and then writes a long piece of every variable. The decoder's threads
 * store their batches' values straight into the slabs, at rows that are given out beforehand. */

#include "qd-apid-variables.h"
#include "qd-file.h"
#include "qd-layout-plans.h"
#include "qd-memory-guard.h"
#include "qd-packet-time.h"
#include "qd-pass-export.h"

/* For all slabs together. One grows where a step needs more. */
#define SLAB_BYTES (32 << 20)
/* About the most of the file that a step should give. */
#define STEP_OUTPUT_BYTES (16 << 20)
#define MAX_STEP_BYTES (4 << 20)

/* The years 1 to 9999, in seconds from 1958. Readers fail on dates far beyond. */
#define FIRST_DATE (-61756905600.0)
#define PAST_DATES 253780992000.0

typedef struct
{
  const QdApidVariables *variables;
  guint8 *bytes;
  gsize share;       /* of the memory, in rows */
  gsize capacity;    /* in rows */
  guint64 first_row; /* of the file, that the slab starts with */
  gsize n_filled;    /* in earlier steps */
  gsize n_given;     /* to the batches of this step */
} Slab;

typedef struct
{
  const QdPass *pass;
  QdJob *job;
  QdNetcdfWriter *file;
  GPtrArray *all_variables;
  Slab slabs[QD_N_APIDS];
  QdLayoutPlans *plans;
  double time; /* the last in the batches so far */
} Writer;

typedef enum
{
  STORE_INTEGER,
  STORE_REAL,
  STORE_PRESENCE,
  STORE_TEXT,
} StoreKind;

/* An item of a plan. */
typedef struct
{
  StoreKind kind;
  guint source; /* a column of values; a field for STORE_TEXT */
  const QdPacketVariable *variable;
  gsize place, width; /* in the variable's row */
} Store;

/* Reals in a variable of integers are all NaN, and stay gaps. */
static void
plan_number (const QdLayout *layout, guint column, Store store, GArray *plan)
{
  store.kind = qd_netcdf_type_is_real (store.variable->type) ? STORE_REAL : STORE_INTEGER;
  store.source = column;
  if (store.kind == STORE_REAL
      || qd_column_get_encoding (qd_layout_get_op (layout, column)) != QD_ENCODING_IEEE_754)
    g_array_append_val (plan, store);
}

static void
make_plan (gconstpointer data, const QdLayout *layout, GArray *plan)
{
  const QdApidVariables *variables = ((const Writer *) data)->slabs[layout->apid].variables;

  for (guint i = 0; i < layout->fields->len; i++)
    {
      const QdPacketField *field = qd_layout_get_field (layout, i);
      const QdSeriesPlace *place = g_hash_table_lookup (variables->places, field->parameter);
      Store store;

      if (place == NULL || field->sample >= place->n_samples)
        continue;
      store = (Store){ STORE_TEXT, i, place->values,
                       (place->first_sample + field->sample) * place->width, place->width };
      if (place->values->type == QD_NETCDF_CHAR)
        g_array_append_val (plan, store);
      else
        plan_number (layout, field->column, store, plan);
      if (place->raw != NULL)
        plan_number (layout, field->raw_column,
                     (Store){ .variable = place->raw, .place = store.place }, plan);
      if (place->presence != NULL)
        g_array_append_val (plan, ((Store){ STORE_PRESENCE, 0, place->presence, store.place }));
    }
}

static gsize
get_row_bytes (const QdPacketVariable *variable)
{
  return variable->n_per_row * qd_netcdf_type_get_size (variable->type);
}

static guint8 *
get_row (const Slab *slab, const QdPacketVariable *variable, gsize row)
{
  return slab->bytes + slab->capacity * variable->row_start + row * get_row_bytes (variable);
}

/* NULL if packets of @layout have no row. */
static const Slab *
find_slab (const Writer *writer, const QdLayout *layout)
{
  const Slab *slab = &writer->slabs[layout->apid];

  return slab->variables != NULL && layout->fields->len > 0 ? slab : NULL;
}

/* A batch's result is an array of guint32: the slab's row of each packet, in the order of the
 * blocks, and then the next free row of each tally, counted from the first of the step. */
static guint32 *
get_free_rows (const QdPacketBatch *batch)
{
  return (guint32 *) batch->result + batch->n_packets;
}

static guint32 *
get_packet_row (const QdPacketBatch *batch, guint index)
{
  const QdPacketRecord *record = &batch->packets[index];

  return (guint32 *) batch->result + batch->blocks[record->block].first_packet + record->row;
}

/* Gives each packet its row, and stores its index there. */
static void
store_indices (const Writer *writer, const QdPacketBatch *batch)
{
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdLayoutUse *use = &batch->uses[batch->block_uses[batch->packets[i].block]];
      const Slab *slab = find_slab (writer, use->layout);
      guint32 row;

      if (slab == NULL)
        continue;
      row = *get_packet_row (batch, i) = slab->n_filled + get_free_rows (batch)[use->tally]++;
      qd_netcdf_store_integer (get_row (slab, slab->variables->index, row), batch->first_index + i,
                               qd_netcdf_type_get_size (slab->variables->index->type));
    }
}

/* A packet without a time takes that of an earlier one, so this goes through the batches in order.
 */
static void
store_times (Writer *writer, const QdPacketBatch *batch)
{
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdLayout *layout = qd_packet_batch_get_layout (batch, i);
      const Slab *slab = find_slab (writer, layout);
      double time = qd_pass_get_own_time (writer->pass, batch, i);

      if (!isnan (time))
        writer->time = time;
      else if (qd_pass_lends_time (writer->pass, layout))
        time = writer->time;
      if (writer->pass->clock == QD_TIME_CALENDAR && (time < FIRST_DATE || time >= PAST_DATES))
        time = NAN;
      if (slab != NULL)
        qd_netcdf_store_double (get_row (slab, slab->variables->time, *get_packet_row (batch, i)),
                                time);
    }
}

/* The values of a block's packets, and where they go. */
typedef struct
{
  const guint64 *values;
  const guint32 *rows;
  gsize count;
  guint8 *start;
  gsize row_bytes;
} Column;

G_ALWAYS_INLINE static inline void
store_integers_of_size (Column column, guint size)
{
#pragma GCC unroll 4
  for (gsize i = 0; i < column.count; i++)
    qd_netcdf_store_integer (column.start + column.rows[i] * column.row_bytes, column.values[i],
                             size);
}

/* A loop for each size, with nothing to decide in it. */
static void
store_integers (Column column, guint size)
{
  if (size == 1)
    store_integers_of_size (column, 1);
  else if (size == 2)
    store_integers_of_size (column, 2);
  else if (size == 4)
    store_integers_of_size (column, 4);
  else
    store_integers_of_size (column, 8);
}

static void
store_reals (Column column, guint encoding, QdNetcdfType type)
{
  for (gsize i = 0; i < column.count; i++)
    {
      guint8 *place = column.start + column.rows[i] * column.row_bytes;

      if (type == QD_NETCDF_FLOAT)
        qd_netcdf_store_float (place, qd_value_to_double (column.values[i], encoding));
      else
        qd_netcdf_store_double (place, qd_value_to_double (column.values[i], encoding));
    }
}

static void
store_texts (Column column, const Store *store, const QdPacketBatch *batch, guint block)
{
  const QdLayout *layout = batch->uses[batch->block_uses[block]].layout;
  const guint32 *offsets = batch->offsets + batch->blocks[block].first_packet;
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < column.count; i++)
    {
      qd_packet_append_value (&(QdPacket){ layout, batch->bytes + offsets[i] },
                              qd_layout_get_field (layout, store->source), G_MAXSIZE,
                              g_string_truncate (text, 0));
      memcpy (column.start + column.rows[i] * column.row_bytes, text->str,
              MIN (text->len, store->width));
    }
}

static void
store_block (const Slab *slab, const GArray *plan, const QdPacketBatch *batch, guint index)
{
  const QdLayout *layout = batch->uses[batch->block_uses[index]].layout;
  const QdPacketBlock *block = &batch->blocks[index];

  for (guint i = 0; i < plan->len; i++)
    {
      const Store *store = &g_array_index (plan, Store, i);
      const guint size = qd_netcdf_type_get_size (store->variable->type);
      Column column = { NULL, (const guint32 *) batch->result + block->first_packet,
                        block->n_packets, get_row (slab, store->variable, 0) + store->place * size,
                        get_row_bytes (store->variable) };

      if (store->kind <= STORE_REAL)
        column.values = batch->values + block->first_value + store->source * column.count;
      if (store->kind == STORE_INTEGER)
        store_integers (column, size);
      else if (store->kind == STORE_REAL)
        store_reals (column, qd_column_get_encoding (qd_layout_get_op (layout, store->source)),
                     store->variable->type);
      else if (store->kind == STORE_TEXT)
        store_texts (column, store, batch, index);
      else
        for (gsize k = 0; k < column.count; k++)
          column.start[column.rows[k] * column.row_bytes] = TRUE;
    }
}

static void
fill_gaps (const Slab *slab, QdRange rows)
{
  const GPtrArray *variables = slab->variables->variables;

  for (guint i = 0; i < variables->len && rows.count > 0; i++)
    {
      const QdPacketVariable *variable = variables->pdata[i];
      const gsize size = variable->has_gaps ? rows.count * get_row_bytes (variable) : 0;
      guint8 *start = get_row (slab, variable, rows.first);
      gsize done = qd_netcdf_type_get_size (variable->type);

      if (size > 0)
        memcpy (start, variable->fill, done);
      for (; done < size; done *= 2)
        memcpy (start + done, start, MIN (done, size - done));
    }
}

static void
visit_batch (gpointer data, QdPacketBatch *batch)
{
  const Writer *writer = data;
  guint32 first_rows[QD_N_APIDS];

  memcpy (first_rows, get_free_rows (batch), batch->n_tallies * sizeof *first_rows);
  store_indices (writer, batch);
  for (guint i = 0; i < batch->n_tallies; i++)
    {
      const Slab *slab = &writer->slabs[batch->tallies[i].apid];

      if (slab->variables != NULL)
        fill_gaps (slab, (QdRange){ slab->n_filled + first_rows[i],
                                    get_free_rows (batch)[i] - first_rows[i] });
    }

  for (guint i = 0; i < batch->n_blocks && !batch->lacks_memory; i++)
    {
      const QdLayout *layout = batch->uses[batch->block_uses[i]].layout;
      const Slab *slab = find_slab (writer, layout);
      const GArray *plan = slab != NULL ? qd_layout_plans_get (writer->plans, layout) : NULL;

      if (plan != NULL)
        store_block (slab, plan, batch, i);
      batch->lacks_memory = slab != NULL && plan == NULL;
    }
}

static gboolean
give_rows (Writer *writer, QdPacketBatch *batch, GError **error)
{
  const gsize size = ((gsize) batch->n_packets + batch->n_tallies + 1) * sizeof (guint32);

  if (!qd_memory_guard_charge (size, error))
    return FALSE;
  g_free (batch->result);
  batch->result = g_malloc (size);
  for (guint i = 0; i < batch->n_tallies; i++)
    get_free_rows (batch)[i] = writer->slabs[batch->tallies[i].apid].n_given;
  for (const QdLayoutUse *use = batch->uses; use < batch->uses + batch->n_uses; use++)
    if (find_slab (writer, use->layout) != NULL)
      writer->slabs[use->layout->apid].n_given += use->n_packets;
  return TRUE;
}

static gboolean
flush_slab (Writer *writer, Slab *slab, GError **error)
{
  const GPtrArray *variables = slab->variables->variables;

  for (guint i = 0; i < variables->len && slab->n_filled > 0; i++)
    {
      const QdPacketVariable *variable = variables->pdata[i];

      if (!qd_netcdf_writer_put (writer->file, variable->id, slab->first_row * variable->n_per_row,
                                 slab->n_filled * variable->n_per_row, get_row (slab, variable, 0),
                                 error))
        return FALSE;
    }
  slab->first_row += slab->n_filled;
  slab->n_filled = 0;
  return !qd_job_check_cancelled (writer->job, error);
}

/* The pass counted the rows, so any other number means that the capture has changed. */
static gboolean
fail_for_change (const Writer *writer, GError **error)
{
  g_set_error_literal (error, QD_ERROR, QD_ERROR_INPUT,
                       _ ("The file was rewritten while it was in use. Open it again."));
  qd_file_prefix_error (error, writer->pass->capture->path);
  return FALSE;
}

/* Makes room for the rows that have been given out. */
static gboolean
make_room (Writer *writer, Slab *slab, GError **error)
{
  const guint64 n_rows = slab->variables->n_rows;

  if (slab->first_row + slab->n_filled + slab->n_given > n_rows)
    return fail_for_change (writer, error);
  if (slab->n_filled + slab->n_given > slab->capacity && !flush_slab (writer, slab, error))
    return FALSE;
  if (slab->n_given <= slab->capacity)
    return TRUE;

  slab->capacity =
      MIN (MAX (slab->share, slab->n_given + slab->n_given / 8), n_rows - slab->first_row);
  g_clear_pointer (&slab->bytes, g_free);
  return qd_memory_guard_charge (slab->capacity * slab->variables->row_bytes, error)
         && (slab->bytes = qd_try_alloc (slab->capacity, slab->variables->row_bytes, error))
                != NULL;
}

static Slab *
get_slab (Writer *writer, guint index)
{
  return &writer->slabs[((const QdApidVariables *) writer->all_variables->pdata[index])->apid];
}

static gboolean
add_step (Writer *writer, QdDecoder *decoder, GError **error)
{
  guint n_batches;
  QdPacketBatch *batches = qd_decoder_peek_batches (decoder, &n_batches);

  for (guint i = 0; i < n_batches; i++)
    if (!give_rows (writer, &batches[i], error))
      return FALSE;
  for (guint i = 0; i < writer->all_variables->len; i++)
    if (!make_room (writer, get_slab (writer, i), error))
      return FALSE;

  for (const QdPacketBatch *batch; (batch = qd_decoder_next_batch (decoder)) != NULL;)
    if (writer->pass->clock != QD_TIME_PACKETS)
      store_times (writer, batch);
  for (guint i = 0; i < writer->all_variables->len; i++)
    {
      Slab *slab = get_slab (writer, i);

      slab->n_filled += slab->n_given;
      slab->n_given = 0;
    }
  return TRUE;
}

static double
measure_values (const QdApidVariables *variables)
{
  return (double) variables->n_rows * variables->row_bytes;
}

/* Flushing a slab takes a write for each variable. Slabs of sizes in this proportion need the
 * fewest writes in all. */
static double
weigh (const QdApidVariables *variables)
{
  return sqrt (variables->variables->len * measure_values (variables));
}

/* Returns the bytes of a step. Gaps can make the file far larger than the capture, and steps must
 * then be short. */
static gsize
share_memory (Writer *writer)
{
  const GPtrArray *all = writer->all_variables;
  double file_bytes = 1, weight = 0;

  for (guint i = 0; i < all->len; i++)
    {
      file_bytes += measure_values (all->pdata[i]);
      weight += weigh (all->pdata[i]);
    }
  for (guint i = 0; i < all->len; i++)
    {
      const QdApidVariables *variables = all->pdata[i];

      *get_slab (writer, i) = (Slab){ variables, .share = SLAB_BYTES * weigh (variables) / weight
                                                          / variables->row_bytes };
    }
  return CLAMP (writer->pass->capture->size / file_bytes * STEP_OUTPUT_BYTES, 1, MAX_STEP_BYTES);
}

static gboolean
write_values (Writer *writer, GError **error)
{
  g_autoptr (QdDecoder) decoder =
      qd_decoder_new (&writer->pass->rules, share_memory (writer),
                      (QdBatchVisitor){ visit_batch, writer, g_free }, writer->job);

  while (qd_decoder_step (decoder) != NULL)
    if (!add_step (writer, decoder, error))
      return FALSE;
  if (!qd_decoder_check (decoder, error))
    return FALSE;
  for (guint i = 0; i < writer->all_variables->len; i++)
    {
      Slab *slab = get_slab (writer, i);

      if (!flush_slab (writer, slab, error)
          || (slab->first_row < slab->variables->n_rows && !fail_for_change (writer, error)))
        return FALSE;
    }
  return TRUE;
}

static void
writer_free (Writer *writer)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    g_free (writer->slabs[apid].bytes);
  qd_layout_plans_free (writer->plans);
  g_clear_pointer (&writer->all_variables, g_ptr_array_unref);
  qd_netcdf_writer_free (writer->file);
  g_free (writer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Writer, writer_free)

static void
describe_file (const QdCapture *capture, QdNetcdfWriter *file)
{
  g_autofree char *name = g_filename_display_basename (capture->path);

  qd_netcdf_writer_add_text (file, "Conventions", "CF-1.12");
  qd_netcdf_writer_add_text (file, "source", "Decoded by Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (file, "capture", name);
  qd_netcdf_writer_add_text (file, "dictionary", capture->dictionary->name);
}

gboolean
qd_pass_write_netcdf (const QdPass *pass,
                      const QdPlots *plots,
                      const char *path,
                      QdJob *job,
                      GError **error)
{
  g_autoptr (Writer) writer = g_new0 (Writer, 1);

  writer->pass = pass;
  writer->job = job;
  writer->file = qd_netcdf_writer_new ();
  writer->plans = qd_layout_plans_new (make_plan, writer, sizeof (Store), qd_job_get_threads (job));
  writer->time = NAN;
  describe_file (pass->capture, writer->file);
  return qd_capture_check_overwrite (pass->capture, path, error)
         && (writer->all_variables = qd_apid_variables_define (pass, plots, writer->file, error))
                != NULL
         && qd_netcdf_writer_open (writer->file, path, error) && write_values (writer, error)
         && qd_netcdf_writer_commit (writer->file, error);
}
