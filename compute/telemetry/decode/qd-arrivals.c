#include "qd-arrivals.h"

#include "qd-memory-guard.h"

#define LISTING_NS_PER_BYTE 0.2
#define PREFETCH_BYTES 2048

typedef struct
{
  GArray *packets;
  GByteArray *joined; /* the runs whose lead lies elsewhere */
  gsize granted;      /* by the memory guard, for both */
  gboolean lacks_memory;
} List;

struct _QdArrivals
{
  const QdDecodeRules *rules;
  const GArray *runs;
  List lists[QD_N_ARRIVAL_LISTS];
};

QdArrivals *
qd_arrivals_new (const QdDecodeRules *rules)
{
  QdArrivals *arrivals = g_new0 (QdArrivals, 1);

  arrivals->rules = rules;
  for (guint i = 0; i < QD_N_ARRIVAL_LISTS; i++)
    arrivals->lists[i] =
        (List){ g_array_new (FALSE, FALSE, sizeof (QdPacketArrival)), g_byte_array_new () };
  return arrivals;
}

void
qd_arrivals_free (QdArrivals *arrivals)
{
  for (guint i = 0; i < QD_N_ARRIVAL_LISTS; i++)
    {
      g_array_unref (arrivals->lists[i].packets);
      g_byte_array_unref (arrivals->lists[i].joined);
    }
  g_free (arrivals);
}

static gboolean
is_spliced (const QdDecodeRules *rules, const QdPacketArrival *arrival)
{
  guint64 hash;

  if (!arrival->run->spans_frames || arrival->offset > 0 || rules->n_spliced == 0)
    return FALSE;
  hash = qd_hash_bytes (arrival->bytes, arrival->length);
  for (guint i = 0; i < rules->n_spliced; i++)
    if (rules->spliced[i] == hash)
      return TRUE;
  return FALSE;
}

static void
examine (const QdDecodeRules *rules, QdCpuLevel level, QdPacketArrival *arrival)
{
  const guint8 *packet = arrival->bytes;

  if (rules->apids[qd_packet_get_apid (packet)] & QD_RULE_FIND_DUPLICATES)
    arrival->hash = qd_hash_bytes (packet, arrival->length);
  if (!qd_decode_rules_give_crc (rules, packet))
    arrival->withheld = is_spliced (rules, arrival) ? QD_WITHHELD_AS_SPLICED : QD_WITHHELD_NOT;
  else if (qd_telemetry_dsp (level)->crc (packet, arrival->length) != 0)
    arrival->withheld = QD_WITHHELD_FOR_CRC;
}

static gboolean
has_room (List *list, gsize joined_bytes)
{
  if (!qd_memory_guard_grow (&list->granted,
                             joined_bytes + list->packets->len * sizeof (QdPacketArrival), NULL))
    list->lacks_memory = TRUE;
  return !list->lacks_memory;
}

static void
fill_list (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  QdArrivals *arrivals = data;
  List *list = &arrivals->lists[tile.first];
  const gsize prefix = arrivals->rules->link.settings->packet_prefix, n_runs = arrivals->runs->len;
  const QdPacketRun *runs = (const QdPacketRun *) arrivals->runs->data;
  const gsize first = n_runs * tile.first / QD_N_ARRIVAL_LISTS,
              end = n_runs * (tile.first + 1) / QD_N_ARRIVAL_LISTS;
  gsize joined_bytes = 0, n_joined = 0;

  g_array_set_size (list->packets, 0);
  for (gsize i = first; i < end; i++)
    joined_bytes += runs[i].lead_size > 0 ? runs[i].size : 0;
  if (!has_room (list, joined_bytes))
    return;
  g_byte_array_set_size (list->joined, joined_bytes);
  for (gsize i = first; i < end; i++)
    {
      const guint8 *bytes = runs[i].bytes;

      if (runs[i].lead_size > 0)
        {
          bytes = qd_packet_run_copy (&runs[i], list->joined->data + n_joined);
          n_joined += runs[i].size;
        }
      for (gsize offset = 0; offset < runs[i].size && has_room (list, joined_bytes);)
        {
          const guint8 *packet = bytes + offset + prefix;
          QdPacketArrival arrival = { packet, &runs[i], 0, offset, qd_packet_get_length (packet) };

          for (gsize byte = 0; byte < MIN (arrival.length, PREFETCH_BYTES);
               byte += QD_CACHE_LINE_BYTES)
            __builtin_prefetch (packet + PREFETCH_BYTES + byte);
          examine (arrivals->rules, level, &arrival);
          g_array_append_val (list->packets, arrival);
          offset += prefix + arrival.length;
        }
    }
}

gboolean
qd_arrivals_list (QdArrivals *arrivals, const GArray *runs, QdJob *job, GError **error)
{
  gsize n_bytes = 0;

  arrivals->runs = runs;
  for (guint i = 0; i < runs->len; i++)
    n_bytes += g_array_index (runs, QdPacketRun, i).size;
  if (!qd_host_loop_run (&(QdLoop){ fill_list, 1 }, QD_N_ARRIVAL_LISTS,
                         LISTING_NS_PER_BYTE * n_bytes, arrivals, job, error))
    return FALSE;
  for (guint i = 0; i < QD_N_ARRIVAL_LISTS; i++)
    if (arrivals->lists[i].lacks_memory)
      return qd_memory_guard_fail (error);
  return TRUE;
}

const GArray *
qd_arrivals_get_list (const QdArrivals *arrivals, guint index)
{
  return arrivals->lists[index].packets;
}
