#include "qd-traces.h"

#define N_BINS 4096
#define POINTS_PER_BIN 4
#define MAX_LINE_POINTS (1 << 17)

QdTraces *
qd_traces_new (const QdPlots *plots, double start, double end)
{
  QdTraces *traces = g_new0 (QdTraces, 1);

  *traces = (QdTraces){ *plots, start, end, NAN };
  for (guint i = 0; i < plots->count; i++)
    traces->traces[i] = (QdTrace){ plots->series[i], g_array_new (FALSE, FALSE, sizeof (QdPoint)),
                                   N_BINS / (end - start), -INFINITY, -INFINITY };
  return traces;
}

QdTraces *
qd_traces_copy (const QdTraces *traces)
{
  QdTraces *copy = g_memdup2 (traces, sizeof *traces);

  for (guint i = 0; i < traces->plots.count; i++)
    {
      copy->traces[i].points = g_array_copy (traces->traces[i].points);
      copy->traces[i].strokes = NULL;
    }
  return copy;
}

void
qd_traces_free (QdTraces *traces)
{
  for (guint i = 0; i < traces->plots.count; i++)
    {
      g_array_unref (traces->traces[i].points);
      g_clear_pointer (&traces->traces[i].strokes, g_hash_table_unref);
    }
  g_free (traces);
}

/* A full bin holds its first point, two extremes and its last, which @point now replaces. */
static void
merge_into_bin (QdPoint *bin, QdPoint point)
{
  const QdPoint middle[] = { bin[1], bin[2], bin[3] };
  guint low = 0, high = 0;

  for (guint i = 1; i < G_N_ELEMENTS (middle); i++)
    {
      low = middle[i].y < middle[low].y ? i : low;
      high = middle[i].y > middle[high].y ? i : high;
    }
  bin[1] = middle[MIN (low, high)];
  bin[2] = middle[MAX (low, high)];
  bin[3] = point;
}

static void
add_to_stroke (QdTrace *trace, QdPoint point, double bin)
{
  guint first;
  QdPoint *ends;

  if (trace->strokes == NULL)
    trace->strokes = g_hash_table_new_full (g_double_hash, g_double_equal, g_free, NULL);
  first = GPOINTER_TO_UINT (g_hash_table_lookup (trace->strokes, &bin));
  if (first == 0)
    {
      first = trace->points->len + 1;
      g_array_append_vals (trace->points, (QdPoint[]){ { point.x, NAN }, point, point }, 3);
      g_hash_table_insert (trace->strokes, g_memdup2 (&bin, sizeof bin), GUINT_TO_POINTER (first));
    }
  ends = &g_array_index (trace->points, QdPoint, first);
  ends[0] = point.y < ends[0].y ? point : ends[0];
  ends[1] = point.y > ends[1].y ? point : ends[1];

  /* Should the line get room again, it starts afresh. */
  trace->has_gap = TRUE;
  trace->bin = -INFINITY;
  trace->bin_start = trace->points->len - 1;
}

static void
add_point (QdTrace *trace, QdPoint point)
{
  const double bin = floor (point.x * trace->bins_per_unit);

  if (!isfinite (point.y))
    {
      trace->has_gap = TRUE;
      return;
    }

  if (trace->points->len >= MAX_LINE_POINTS)
    {
      add_to_stroke (trace, point, bin);
      return;
    }
  if (bin != trace->bin)
    {
      /* Late samples make a line of their own, which does not lead back to the present. */
      if (trace->has_gap || bin < trace->bin
          || (trace->bin < trace->furthest_bin && bin >= trace->furthest_bin))
        g_array_append_val (trace->points, ((QdPoint){ point.x, NAN }));
      trace->furthest_bin = MAX (trace->furthest_bin, bin);
      trace->bin = bin;
      trace->bin_start = trace->points->len;
    }
  trace->has_gap = FALSE;

  if (trace->points->len - trace->bin_start < POINTS_PER_BIN)
    g_array_append_val (trace->points, point);
  else
    merge_into_bin (&g_array_index (trace->points, QdPoint, trace->bin_start), point);
}

/* Samples of one packet share its time, and the line leaves from the last. */
static void
add_samples (QdTrace *trace, const QdPacket *packet, double time)
{
  for (const QdPacketField *field = trace->field; field->earlier > 0;)
    {
      field -= field->earlier;
      add_point (trace, (QdPoint){ time, qd_packet_get_number (packet, field->column) });
    }
  add_point (trace, (QdPoint){ time, qd_packet_get_number (packet, trace->field->column) });
}

void
qd_traces_add_packet (QdTraces *traces, const QdPacket *packet, double time)
{
  for (QdTrace *trace = traces->traces; trace < traces->traces + traces->plots.count; trace++)
    {
      if (trace->series->apid != packet->layout->apid)
        continue;
      if (trace->layout_id != packet->layout->id)
        trace->field = qd_layout_find_field (packet->layout, trace->series->parameter);
      trace->layout_id = packet->layout->id;
      trace->has_gap |= packet->follows_gap || packet->layout->withheld > QD_WITHHELD_QUIETLY;
      if (trace->field != NULL)
        add_samples (trace, packet, time);
    }
}

void
qd_traces_drop_before (QdTraces *traces, double time)
{
  for (QdTrace *trace = traces->traces; trace < traces->traces + traces->plots.count; trace++)
    {
      guint n = 0;

      while (n < trace->bin_start && g_array_index (trace->points, QdPoint, n + 1).x < time)
        n++;
      g_array_remove_range (trace->points, 0, n);
      trace->bin_start -= n;
      if (n > 0)
        g_clear_pointer (&trace->strokes, g_hash_table_unref);
    }
}

QdTraces *
qd_traces_decode (const QdPlots *plots, QdJob *job, GError **error)
{
  const QdPass *pass = plots->pass;
  g_autoptr (QdTraces) traces = qd_traces_new (plots, pass->start, pass->end);
  g_autoptr (QdDecoder) decoder =
      qd_decoder_new (&pass->rules, 0, (QdBatchVisitor){ .keeps_values = TRUE }, job);
  QdMoment moment = QD_MOMENT_START;

  while (qd_decoder_step (decoder) != NULL)
    for (const QdPacketBatch *batch; (batch = qd_decoder_next_batch (decoder)) != NULL;)
      for (guint i = 0; i < batch->n_packets; i++)
        {
          const QdPacket packet = qd_packet_batch_get_packet (batch, i);

          qd_moment_advance (&moment, batch, i);
          qd_traces_add_packet (traces, &packet, qd_pass_get_position (pass, moment));
        }
  return qd_decoder_check (decoder, error) ? g_steal_pointer (&traces) : NULL;
}
