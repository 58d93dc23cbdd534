#include "qd-sequencer.h"

#include "qd-memory-guard.h"
#include "qd-last-values.h"

#define HASH_TABLE_ENTRY_BYTES 32
#define MIN_COUNT_RANGE 256

typedef enum
{
  GROUP_NONE,
  GROUP_OPEN,
  GROUP_BROKEN /* it has been counted, and its further segments are passed over */
} GroupState;

/* One APID. */
typedef struct
{
  QdHistory *history;  /* NULL unless duplicates are looked for */
  guint16 n_unordered; /* packets that came late or twice, and so break no count */
  guint16 last_sequence;
  GroupState group_state;
  GByteArray *group; /* the first segment, and the data of those since */
} Source;

struct _QdSifterState
{
  Source *sources[QD_N_APIDS];
  QdLastValues *last_values;
  QdLinkCounts counts;
};

typedef enum
{
  WITHHELD_QUIETLY,
  WITHHELD_FOR_CRC,
  WITHHELD_AS_SPLICED,
  N_WITHHOLDINGS
} Withholding;

struct _QdSifter
{
  const QdCapture *capture;
  const QdRules *rules;
  QdSifterState *state;
  QdResolver *resolver;
  QdLayout *withheld[QD_N_APIDS][N_WITHHOLDINGS];
  GArray *scratch;

  QdDownlinkStep *step;
  GByteArray *run_bytes; /* of a run whose lead lies elsewhere */
  GByteArray *bytes;     /* of the sifted runs, back to back */
  GArray *runs;
  gsize granted; /* headroom for those two, and the step's events */
};

static QdSifterState *
state_new (void)
{
  QdSifterState *state = g_new0 (QdSifterState, 1);

  state->last_values = qd_last_values_new ();
  return state;
}

static void
source_free (Source *source)
{
  g_free (source->history);
  g_byte_array_unref (source->group);
  g_free (source);
}

static Source *
source_copy (const Source *source)
{
  Source *copy = g_memdup2 (source, sizeof *source);

  copy->history = g_memdup2 (source->history, sizeof *source->history);
  copy->group = g_byte_array_append (g_byte_array_new (), source->group->data, source->group->len);
  return copy;
}

/* The table of last values stays the same one, because the resolver has it. */
static void
copy_state (QdSifterState *state, const QdSifterState *source)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      g_clear_pointer (&state->sources[apid], source_free);
      if (source->sources[apid] != NULL)
        state->sources[apid] = source_copy (source->sources[apid]);
    }
  qd_last_values_copy (state->last_values, source->last_values);
  state->counts = source->counts;
}

void
qd_sifter_state_free (QdSifterState *state)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    g_clear_pointer (&state->sources[apid], source_free);
  g_hash_table_unref (state->last_values);
  g_free (state);
}

gsize
qd_sifter_state_get_size (const QdSifterState *state)
{
  gsize size =
      sizeof *state
      + g_hash_table_size (state->last_values) * (sizeof (QdLastValue) + HASH_TABLE_ENTRY_BYTES);

  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (state->sources[apid] != NULL)
      size += sizeof (Source) + state->sources[apid]->group->len
              + (state->sources[apid]->history != NULL ? sizeof (QdHistory) : 0);
  return size;
}

const QdSifterState *
qd_sifter_get_state (const QdSifter *sifter)
{
  return sifter->state;
}

QdSifterState *
qd_sifter_save (const QdSifter *sifter)
{
  QdSifterState *state = state_new ();

  copy_state (state, sifter->state);
  return state;
}

void
qd_sifter_restore (QdSifter *sifter, const QdSifterState *state)
{
  QdSifterState *start = state_new ();

  copy_state (sifter->state, state != NULL ? state : start);
  qd_sifter_state_free (start);
}

QdSifter *
qd_sifter_new (const QdCapture *capture, const QdRules *rules)
{
  QdSifter *sifter = g_new0 (QdSifter, 1);

  sifter->capture = capture;
  sifter->rules = rules;
  sifter->state = state_new ();
  sifter->resolver = qd_resolver_new (capture->dictionary, sifter->state->last_values, 1);
  sifter->scratch = g_array_new (FALSE, FALSE, sizeof (guint64));
  sifter->run_bytes = g_byte_array_new ();
  sifter->bytes = g_byte_array_new ();
  sifter->runs = g_array_new (FALSE, FALSE, sizeof (QdRun));
  return sifter;
}

void
qd_sifter_free (QdSifter *sifter)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    for (Withholding why = 0; why < N_WITHHOLDINGS; why++)
      g_clear_pointer (&sifter->withheld[apid][why], qd_layout_unref);
  qd_resolver_free (sifter->resolver);
  qd_sifter_state_free (sifter->state);
  g_array_unref (sifter->scratch);
  g_byte_array_unref (sifter->run_bytes);
  g_byte_array_unref (sifter->bytes);
  g_array_unref (sifter->runs);
  g_free (sifter);
}

static void
log_event (QdSifter *sifter, QdEventKind kind, guint apid, guint64 file_offset)
{
  g_array_append_val (sifter->step->events, ((QdEvent){ kind, apid, 1, file_offset }));
}

/* The run's place among the bytes is kept in its batch offset until they have stopped moving. */
static guint8 *
add_run (QdSifter *sifter, QdRun run, const guint8 *packet, QdLayout *layout)
{
  const gsize length = qd_packet_get_length (packet);

  run.layout = layout;
  run.size = qd_layout_get_size (layout, length);
  run.batch_offset = sifter->bytes->len;
  g_array_append_val (sifter->runs, run);
  g_byte_array_set_size (sifter->bytes, run.batch_offset + run.size);
  return memcpy (sifter->bytes->data + run.batch_offset, packet, length);
}

static void
withhold (QdSifter *sifter, const QdRun *run, const guint8 *packet, Withholding why)
{
  const guint apid = qd_packet_get_apid (packet);
  QdLayout **layout = &sifter->withheld[apid][why];

  if (*layout == NULL)
    {
      *layout = qd_layout_new_withheld (apid);
      (*layout)->has_fault = why != WITHHELD_QUIETLY;
      (*layout)->fault =
          why == WITHHELD_FOR_CRC ? QD_EVENT_PACKET_CRC_FAILED : QD_EVENT_SPLICED_PACKET;
    }
  add_run (sifter, *run, packet, *layout);
}

static void
pass_on (QdSifter *sifter, const QdRun *run, const guint8 *packet)
{
  QdLayout *layout = qd_resolver_find_layout (sifter->resolver, packet);
  guint8 *copy = add_run (sifter, *run, packet, layout);

  if (layout->has_remembered_fields || layout->inputs->len > 0)
    qd_last_values_exchange (sifter->state->last_values, layout, copy, sifter->capture->dictionary,
                             sifter->scratch);
}

static void
break_group (QdSifter *sifter, guint apid, guint64 file_offset)
{
  Source *source = sifter->state->sources[apid];

  sifter->state->counts.incomplete_groups++;
  log_event (sifter, QD_EVENT_INCOMPLETE_GROUP, apid, file_offset);
  g_byte_array_set_size (source->group, 0);
  source->group_state = GROUP_BROKEN;
}

static gboolean
has_crc (const QdSifter *sifter, const guint8 *packet)
{
  return sifter->rules->crc_lengths[qd_packet_get_apid (packet)]
             >> qd_packet_get_length (packet) % QD_N_LENGTH_CLASSES
         & 1;
}

/* Only the last segment keeps its CRC. No definition is longer than a packet can be, so what a
 * group has beyond that is left off. */
static void
append_segment (const QdSifter *sifter, GByteArray *group, const guint8 *packet)
{
  const QdGrouping grouping = qd_packet_get_grouping (packet);
  const gsize length = qd_packet_get_length (packet);
  gsize start = 0, end = length;

  if (grouping != QD_GROUPING_FIRST)
    start = QD_PACKET_HEADER_BYTES
            + qd_packet_has_secondary_header (packet)
                  * MAX (sifter->capture->options.segment_header, 0);
  if (grouping != QD_GROUPING_LAST && has_crc (sifter, packet))
    end = MAX (length - QD_FECF_BYTES, QD_PACKET_HEADER_BYTES + 1);
  if (start < end)
    g_byte_array_append (group, packet + start,
                         MIN (end - start, QD_MAX_PACKET_BYTES - group->len));
}

/* The whole group takes the place of its last segment. Some missions give all its segments one
 * count. */
static void
join_segment (QdSifter *sifter, const QdRun *run, const guint8 *packet)
{
  const guint apid = qd_packet_get_apid (packet);
  const QdGrouping grouping = qd_packet_get_grouping (packet);
  Source *source = sifter->state->sources[apid];
  GByteArray *group = source->group;
  const guint step = (qd_packet_get_sequence (packet) - source->last_sequence) & QD_SEQUENCE_MASK;
  const gboolean is_start = grouping == QD_GROUPING_FIRST || grouping == QD_GROUPING_WHOLE;

  if (source->group_state == GROUP_OPEN ? is_start || step > 1
                                        : !is_start && source->group_state == GROUP_NONE)
    break_group (sifter, apid, run->file_offset);
  source->last_sequence = qd_packet_get_sequence (packet);
  if (grouping == QD_GROUPING_FIRST)
    source->group_state = GROUP_OPEN;
  if (source->group_state == GROUP_OPEN)
    append_segment (sifter, group, packet);

  if (grouping == QD_GROUPING_WHOLE)
    pass_on (sifter, run, packet);
  else if (grouping != QD_GROUPING_LAST || source->group_state != GROUP_OPEN)
    withhold (sifter, run, packet, WITHHELD_QUIETLY);
  else
    {
      const guint length_field = group->len - QD_PACKET_HEADER_BYTES - 1;

      group->data[4] = length_field >> 8;
      group->data[5] = length_field;
      sifter->state->counts.whole_groups++;
      pass_on (sifter, run, group->data);
      g_byte_array_set_size (group, 0);
    }
  if (grouping >= QD_GROUPING_LAST)
    source->group_state = GROUP_NONE;
}

/* Some sources count in fewer bits than the header has. A secondary header holds a time, so packets
 * that have one are never equal by chance. */
static gboolean
wraps_early (const QdHistory *history, const guint8 *packet)
{
  const guint range = (history->furthest & QD_SEQUENCE_MASK) + 1;

  return qd_packet_get_sequence (packet) == 0 && !qd_packet_has_secondary_header (packet)
         && range >= MIN_COUNT_RANGE && range <= QD_HISTORY_LENGTH && (range & (range - 1)) == 0;
}

/* Returns whether the packet goes on. */
static gboolean
follow_sequence (QdSifter *sifter, Source *source, QdRun *run, const guint8 *packet)
{
  const guint apid = qd_packet_get_apid (packet);
  const guint64 hash = qd_hash_bytes (packet, run->packet_bytes);
  QdHistory *history = source->history;
  gint64 position;

  if (wraps_early (history, packet))
    memset (history, 0, sizeof *history);
  position = qd_history_place (history, run->sequence, QD_SEQUENCE_MASK);
  if (qd_history_has (history, position, hash))
    {
      sifter->state->counts.duplicate_packets++;
      log_event (sifter, QD_EVENT_DUPLICATE_PACKETS, apid, run->file_offset);
      /* After a reset the count can catch up with packets from before it. */
      if (position > history->furthest)
        {
          source->n_unordered -= position - history->furthest;
          history->furthest = position;
        }
      if (!sifter->capture->options.keeps_duplicates)
        return FALSE;
      source->n_unordered++;
    }
  else if (qd_history_misses (history, position))
    {
      sifter->state->counts.reordered_packets++;
      log_event (sifter, QD_EVENT_REORDERED_PACKETS, apid, run->file_offset);
      qd_history_fill (history, position, hash);
      source->n_unordered++;
    }
  else
    qd_history_go_to (history, position, hash);
  run->sequence = (history->furthest + source->n_unordered) & QD_SEQUENCE_MASK;
  return TRUE;
}

static gboolean
is_spliced (const QdRules *rules, const QdRun *run, const guint8 *packet)
{
  guint64 hash;

  if (!run->spans_frames || rules->n_spliced == 0)
    return FALSE;
  hash = qd_hash_bytes (packet, run->packet_bytes);
  for (guint i = 0; i < rules->n_spliced; i++)
    if (rules->spliced[i] == hash)
      return TRUE;
  return FALSE;
}

static Source *
get_source (QdSifter *sifter, guint apid)
{
  Source **source = &sifter->state->sources[apid];

  if (*source == NULL)
    {
      *source = g_new0 (Source, 1);
      (*source)->group = g_byte_array_new ();
      if (sifter->rules->apids[apid] & QD_RULE_FIND_DUPLICATES)
        (*source)->history = g_new0 (QdHistory, 1);
    }
  return *source;
}

static void
sift_packet (QdSifter *sifter, QdRun run, const guint8 *packet)
{
  const guint apid = qd_packet_get_apid (packet), rules = sifter->rules->apids[apid];
  Source *source = get_source (sifter, apid);

  run.sequence = qd_packet_get_sequence (packet);
  if (apid == QD_IDLE_APID)
    sifter->state->counts.idle_packets++;
  else if (rules & QD_RULE_SET_COMMANDS_APART && qd_packet_is_telecommand (packet))
    {
      sifter->state->counts.telecommand_packets++;
      g_byte_array_append (sifter->step->telecommands, packet, run.packet_bytes);
    }
  else if (source->history != NULL && !follow_sequence (sifter, source, &run, packet))
    return;
  else if (has_crc (sifter, packet)
           && qd_telemetry_dsp (qd_cpu_best_level ())->crc (packet, run.packet_bytes) != 0)
    withhold (sifter, &run, packet, WITHHELD_FOR_CRC);
  else if (!has_crc (sifter, packet) && is_spliced (sifter->rules, &run, packet))
    withhold (sifter, &run, packet, WITHHELD_AS_SPLICED);
  else if (rules & QD_RULE_GIVE_NO_VALUES)
    withhold (sifter, &run, packet, WITHHELD_QUIETLY);
  else if (rules & QD_RULE_JOIN_SEGMENTS)
    join_segment (sifter, &run, packet);
  else
    pass_on (sifter, &run, packet);
}

/* A packet can be the first of its APID, make its group longer, and bring new last values. */
static gboolean
has_room_for (QdSifter *sifter, const guint8 *packet)
{
  const guint apid = qd_packet_get_apid (packet);
  const Source *source = sifter->state->sources[apid];
  const gsize in_use = sifter->bytes->len + sifter->runs->len * sizeof (QdRun)
                       + sifter->step->events->len * sizeof (QdEvent)
                       + g_hash_table_size (sifter->state->last_values)
                             * (sizeof (QdLastValue) + HASH_TABLE_ENTRY_BYTES);

  return qd_headroom_cover (&sifter->granted, in_use)
         && (source != NULL || qd_headroom_take (sizeof (QdHistory)))
         && (!(sifter->rules->apids[apid] & QD_RULE_JOIN_SEGMENTS)
             || qd_headroom_take (2 * qd_packet_get_length (packet)));
}

/* FALSE if memory runs short. */
static gboolean
sift_run (QdSifter *sifter, const QdRun *run)
{
  const QdLink *link = &sifter->capture->link;
  const guint8 *bytes = run->bytes;
  QdRun single = *run;

  if (run->lead_size > 0)
    {
      g_byte_array_append (g_byte_array_set_size (sifter->run_bytes, 0), run->lead, run->lead_size);
      bytes = g_byte_array_append (sifter->run_bytes, run->bytes, run->size - run->lead_size)->data;
    }
  single.lead_size = 0;
  for (gsize offset = 0; offset < run->size; offset += link->packet_prefix + single.packet_bytes)
    {
      const guint8 *packet = bytes + offset + link->packet_prefix;

      single.packet_bytes = qd_packet_get_length (packet);
      single.spans_frames &= offset == 0;
      if (link->input == QD_INPUT_PACKETS)
        single.file_offset = run->file_offset + offset;
      if (!has_room_for (sifter, packet))
        return FALSE;
      sift_packet (sifter, single, packet);
    }
  return !qd_resolver_lacks_memory (sifter->resolver);
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  const QdEvent *x = a, *y = b;

  return (x->file_offset > y->file_offset) - (x->file_offset < y->file_offset);
}

GArray *
qd_sifter_run (QdSifter *sifter, QdDownlinkStep *step, gboolean is_last, GError **error)
{
  sifter->step = step;
  qd_resolver_trim (sifter->resolver);
  g_array_set_size (sifter->runs, 0);
  g_byte_array_set_size (sifter->bytes, 0);
  for (guint i = 0; i < step->runs->len; i++)
    if (!sift_run (sifter, &g_array_index (step->runs, QdRun, i)))
      {
        qd_headroom_fail (error);
        return NULL;
      }
  for (guint apid = 0; apid < QD_N_APIDS && is_last; apid++)
    if (sifter->state->sources[apid] != NULL
        && sifter->state->sources[apid]->group_state == GROUP_OPEN)
      break_group (sifter, apid, sifter->capture->size);

  for (guint i = 0; i < sifter->runs->len; i++)
    {
      QdRun *run = &g_array_index (sifter->runs, QdRun, i);

      run->bytes = sifter->bytes->data + run->batch_offset;
    }
  g_array_sort (step->events, compare_offsets);
  return sifter->runs;
}

void
qd_sifter_add_counts (const QdSifter *sifter, QdLinkCounts *counts)
{
  const QdLinkCounts *own = &sifter->state->counts;

  counts->idle_packets += own->idle_packets;
  counts->duplicate_packets = own->duplicate_packets;
  counts->reordered_packets = own->reordered_packets;
  counts->telecommand_packets = own->telecommand_packets;
  counts->whole_groups = own->whole_groups;
  counts->incomplete_groups = own->incomplete_groups;
}
