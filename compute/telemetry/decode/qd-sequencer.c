#include "qd-sequencer.h"

#include "qd-arrivals.h"
#include "qd-memory-guard.h"

#define HASH_TABLE_ENTRY_BYTES 32
#define MIN_COUNT_RANGE 256
#define PREFETCHED_PACKETS 32

typedef enum
{
  GROUP_NONE,
  GROUP_OPEN,
  GROUP_BROKEN /* it has been counted, and its further segments are passed over */
} GroupState;

typedef struct
{
  QdCountHistory *history; /* NULL unless duplicates are looked for */
  guint16 n_unordered;     /* packets that came late or twice, and so break no count */
  guint16 last_sequence;
  GroupState group_state;
  GByteArray *group; /* the first segment, and the data of those since */
} ApidState;

struct _QdSequencerState
{
  ApidState *apids[QD_N_APIDS];
  QdLastValues *last_values;
};

struct _QdSequencer
{
  const QdDecodeRules *rules;
  QdDecodeCounts *counts;
  QdSequencerState *state;
  QdLayoutCache *cache;
  QdLayout *withheld[QD_N_APIDS][QD_N_WITHHOLDINGS];
  GArray *scratch;

  QdJob *job;
  QdArrivals *arrivals;
  QdDownlinkStep *step;

  /* The packet in hand. */
  const QdPacketArrival *arrival;
  guint64 file_offset;
  guint16 sequence;

  GByteArray *copies;     /* back to back: joined groups, and packets that get inputs */
  GArray *runs, *packets; /* of the output */
  gsize last_values_bytes;
  gsize granted; /* by the memory guard, for those and the step's faults */
};

static void
apid_state_free (ApidState *stream)
{
  g_free (stream->history);
  g_byte_array_unref (stream->group);
  g_free (stream);
}

/* The table of last values stays the same one, because the layout cache borrows it. A NULL @source
 * empties @state. */
static QdSequencerState *
copy_state (QdSequencerState *state, const QdSequencerState *source)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      const ApidState *from = source != NULL ? source->apids[apid] : NULL;
      ApidState *copy = g_memdup2 (from, sizeof *from);

      g_clear_pointer (&state->apids[apid], apid_state_free);
      if (from == NULL)
        continue;
      copy->history = g_memdup2 (from->history, sizeof *from->history);
      copy->group = g_byte_array_append (g_byte_array_new (), from->group->data, from->group->len);
      state->apids[apid] = copy;
    }
  state->last_values =
      qd_last_values_copy (state->last_values, source != NULL ? source->last_values : NULL);
  return state;
}

void
qd_sequencer_state_free (QdSequencerState *state)
{
  g_hash_table_unref (copy_state (state, NULL)->last_values);
  g_free (state);
}

static gsize
measure_last_values (const QdSequencerState *state)
{
  return g_hash_table_size (state->last_values) * (sizeof (QdLastValue) + HASH_TABLE_ENTRY_BYTES);
}

gsize
qd_sequencer_measure_state (const QdSequencer *sequencer)
{
  const QdSequencerState *state = sequencer->state;
  gsize size = sizeof *state + measure_last_values (state);

  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (state->apids[apid] != NULL)
      size += sizeof (ApidState) + state->apids[apid]->group->len
              + (state->apids[apid]->history != NULL ? sizeof (QdCountHistory) : 0);
  return size;
}

QdSequencerState *
qd_sequencer_save (const QdSequencer *sequencer)
{
  return copy_state (g_new0 (QdSequencerState, 1), sequencer->state);
}

void
qd_sequencer_restore (QdSequencer *sequencer, const QdSequencerState *state)
{
  copy_state (sequencer->state, state);
}

QdSequencer *
qd_sequencer_new (const QdDecodeRules *rules, QdDecodeCounts *counts, QdJob *job)
{
  QdSequencer *sequencer = g_new0 (QdSequencer, 1);

  sequencer->rules = rules;
  sequencer->counts = counts;
  sequencer->state = copy_state (g_new0 (QdSequencerState, 1), NULL);
  sequencer->cache = qd_layout_cache_new (
      (QdLayoutContext){ rules->capture->dictionary, rules->parts, sequencer->state->last_values },
      1);
  sequencer->scratch = g_array_new (FALSE, FALSE, sizeof (guint64));
  sequencer->job = job;
  sequencer->arrivals = qd_arrivals_new (rules);
  sequencer->copies = g_byte_array_new ();
  sequencer->runs = g_array_new (FALSE, FALSE, sizeof (QdPacketRun));
  sequencer->packets = g_array_new (FALSE, FALSE, sizeof (QdSequencedPacket));
  return sequencer;
}

void
qd_sequencer_free (QdSequencer *sequencer)
{
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    for (QdWithholding why = 0; why < QD_N_WITHHOLDINGS; why++)
      g_clear_pointer (&sequencer->withheld[apid][why], qd_layout_unref);
  qd_layout_cache_free (sequencer->cache);
  qd_sequencer_state_free (sequencer->state);
  g_array_unref (sequencer->scratch);
  qd_arrivals_free (sequencer->arrivals);
  g_byte_array_unref (sequencer->copies);
  g_array_unref (sequencer->runs);
  g_array_unref (sequencer->packets);
  g_free (sequencer);
}

/* Appending is a call that would take most of a packet's time. So arrays get room for all that some
 * packets can add, and those are then stored through APPEND. */
static void
reserve (GArray *array, guint n_more)
{
  const guint length = array->len;

  g_array_set_size (g_array_set_size (array, length + n_more), length);
}

#define APPEND(array, Type) g_array_index (array, Type, (array)->len++)

static void
add_fault (QdSequencer *sequencer, QdEventKind kind, guint apid)
{
  APPEND (sequencer->step->faults, QdFault) = (QdFault){ kind, apid, 1, sequencer->file_offset };
}

/* Copies may still move, so until the end of the step their runs have no bytes. */
static guint8 *
add_run (QdSequencer *sequencer, const guint8 *packet, QdLayout *layout)
{
  const QdPacketArrival *arrival = sequencer->arrival;
  const gsize length = qd_packet_get_length (packet), n_copied = sequencer->copies->len;
  QdPacketRun *run = &APPEND (sequencer->runs, QdPacketRun);

  APPEND (sequencer->packets, QdSequencedPacket) =
      (QdSequencedPacket){ layout, arrival->length, sequencer->sequence };
  *run = *arrival->run;
  run->bytes = packet;
  run->lead_size = 0;
  run->size = qd_layout_get_size (layout, length);
  run->file_offset = sequencer->file_offset;
  run->spans_frames &= arrival->offset == 0;
  if (packet == arrival->bytes && run->size == length)
    return (guint8 *) packet;
  run->bytes = NULL;
  return memcpy (g_byte_array_set_size (sequencer->copies, n_copied + run->size)->data + n_copied,
                 packet, length);
}

static void
withhold (QdSequencer *sequencer, const guint8 *packet, QdWithholding why)
{
  const guint apid = qd_packet_get_apid (packet);
  QdLayout **layout = &sequencer->withheld[apid][why];

  if (*layout == NULL)
    *layout = qd_layout_new (apid, why);
  add_run (sequencer, packet, *layout);
}

static void
deliver (QdSequencer *sequencer, const guint8 *packet)
{
  QdLayout *layout = qd_layout_cache_find (sequencer->cache, packet);
  guint8 *bytes = add_run (sequencer, packet, layout);

  if (!layout->keeps_last_values && layout->inputs->len == 0)
    return;
  qd_last_values_update (sequencer->state->last_values, layout, bytes, sequencer->scratch);
  sequencer->last_values_bytes = measure_last_values (sequencer->state);
}

static void
break_group (QdSequencer *sequencer, guint apid)
{
  ApidState *stream = sequencer->state->apids[apid];

  sequencer->counts->incomplete_groups++;
  add_fault (sequencer, QD_EVENT_INCOMPLETE_GROUP, apid);
  g_byte_array_set_size (stream->group, 0);
  stream->group_state = GROUP_BROKEN;
}

/* Only the last segment keeps its CRC. No definition is longer than a packet can be, so what a
 * group has beyond that is left off. */
static void
append_segment (const QdSequencer *sequencer, GByteArray *group, const guint8 *packet)
{
  const QdGrouping grouping = qd_packet_get_grouping (packet);
  const gsize length = qd_packet_get_length (packet);
  gsize start = 0, end = length;

  if (grouping != QD_GROUPING_FIRST)
    start = QD_PACKET_HEADER_BYTES
            + qd_packet_has_secondary_header (packet) * sequencer->rules->segment_header;
  if (grouping != QD_GROUPING_LAST && qd_decode_rules_give_crc (sequencer->rules, packet))
    end = MAX (length - QD_FECF_BYTES, QD_PACKET_HEADER_BYTES + 1);
  if (start < end)
    g_byte_array_append (group, packet + start,
                         MIN (end - start, QD_MAX_PACKET_BYTES - group->len));
}

/* The whole group takes the place of its last segment. Some missions give all its segments one
 * count. */
static void
join_segment (QdSequencer *sequencer, const guint8 *packet)
{
  const guint apid = qd_packet_get_apid (packet);
  const QdGrouping grouping = qd_packet_get_grouping (packet);
  ApidState *stream = sequencer->state->apids[apid];
  GByteArray *group = stream->group;
  const guint step = (qd_packet_get_sequence (packet) - stream->last_sequence) & QD_SEQUENCE_MASK;
  const gboolean is_start = grouping == QD_GROUPING_FIRST || grouping == QD_GROUPING_WHOLE;

  if (stream->group_state == GROUP_OPEN ? is_start || step > 1
                                        : !is_start && stream->group_state == GROUP_NONE)
    break_group (sequencer, apid);
  stream->last_sequence = qd_packet_get_sequence (packet);
  if (grouping == QD_GROUPING_FIRST)
    stream->group_state = GROUP_OPEN;
  if (stream->group_state == GROUP_OPEN)
    append_segment (sequencer, group, packet);

  if (grouping == QD_GROUPING_WHOLE)
    deliver (sequencer, packet);
  else if (grouping != QD_GROUPING_LAST || stream->group_state != GROUP_OPEN)
    withhold (sequencer, packet, QD_WITHHELD_QUIETLY);
  else
    {
      const guint length_field = group->len - QD_PACKET_HEADER_BYTES - 1;

      group->data[4] = length_field >> 8;
      group->data[5] = length_field;
      sequencer->counts->whole_groups++;
      deliver (sequencer, group->data);
      g_byte_array_set_size (group, 0);
    }
  if (grouping >= QD_GROUPING_LAST)
    stream->group_state = GROUP_NONE;
}

/* Some senders count in fewer bits than the header has. A secondary header holds a time, so packets
 * that have one are never equal by chance. */
static gboolean
wraps_early (const QdCountHistory *history, const guint8 *packet)
{
  const guint range = (history->furthest & QD_SEQUENCE_MASK) + 1;

  return qd_packet_get_sequence (packet) == 0 && !qd_packet_has_secondary_header (packet)
         && range >= MIN_COUNT_RANGE && range <= QD_HISTORY_LENGTH && (range & (range - 1)) == 0;
}

/* Returns FALSE for a duplicate that is to be dropped. */
static gboolean
follow_sequence (QdSequencer *sequencer, ApidState *stream, const guint8 *packet)
{
  const guint apid = qd_packet_get_apid (packet);
  const guint64 hash = sequencer->arrival->hash;
  QdCountHistory *history = stream->history;
  gint64 position;

  if (wraps_early (history, packet))
    memset (history, 0, sizeof *history);
  position = qd_count_history_unwrap (history, sequencer->sequence, QD_SEQUENCE_MASK);
  if (qd_count_history_has (history, position, hash))
    {
      sequencer->counts->duplicate_packets++;
      add_fault (sequencer, QD_EVENT_DUPLICATE_PACKETS, apid);
      /* After a reset the count can catch up with packets from before it. */
      if (position > history->furthest)
        {
          stream->n_unordered -= position - history->furthest;
          history->furthest = position;
        }
      if (!sequencer->rules->link.keeps_duplicates)
        return FALSE;
      stream->n_unordered++;
    }
  else if (qd_count_history_has_gap_at (history, position))
    {
      sequencer->counts->reordered_packets++;
      add_fault (sequencer, QD_EVENT_REORDERED_PACKETS, apid);
      qd_count_history_fill (history, position, hash);
      stream->n_unordered++;
    }
  else
    qd_count_history_advance (history, position, hash);
  sequencer->sequence = (history->furthest + stream->n_unordered) & QD_SEQUENCE_MASK;
  return TRUE;
}

static ApidState *
get_apid_state (QdSequencer *sequencer, guint apid)
{
  ApidState **stream = &sequencer->state->apids[apid];

  if (*stream == NULL)
    {
      *stream = g_new0 (ApidState, 1);
      (*stream)->group = g_byte_array_new ();
      if (sequencer->rules->apids[apid] & QD_RULE_FIND_DUPLICATES)
        (*stream)->history = g_new0 (QdCountHistory, 1);
    }
  return *stream;
}

static void
sequence_packet (QdSequencer *sequencer, const guint8 *packet)
{
  const guint apid = qd_packet_get_apid (packet), rules = sequencer->rules->apids[apid];
  ApidState *stream = get_apid_state (sequencer, apid);

  sequencer->sequence = qd_packet_get_sequence (packet);
  if (apid == QD_IDLE_APID)
    sequencer->counts->idle_packets++;
  else if (rules & QD_RULE_SET_COMMANDS_APART && qd_packet_is_telecommand (packet))
    {
      sequencer->counts->telecommand_packets++;
      g_byte_array_append (sequencer->step->telecommands, packet, sequencer->arrival->length);
    }
  else if (stream->history != NULL && !follow_sequence (sequencer, stream, packet))
    return;
  else if (sequencer->arrival->withheld != QD_WITHHELD_NOT)
    withhold (sequencer, packet, sequencer->arrival->withheld);
  else if (rules & QD_RULE_GIVE_NO_VALUES)
    withhold (sequencer, packet, QD_WITHHELD_QUIETLY);
  else if (rules & QD_RULE_JOIN_SEGMENTS)
    join_segment (sequencer, packet);
  else
    deliver (sequencer, packet);
}

/* With @n_more packets to come, each of which gives at most a run and two faults. */
static inline gboolean
has_room (QdSequencer *sequencer, gsize n_more, GError **error)
{
  const gsize in_use =
      sequencer->copies->len + sequencer->last_values_bytes
      + (sequencer->runs->len + n_more) * (sizeof (QdPacketRun) + sizeof (QdSequencedPacket))
      + (sequencer->step->faults->len + 2 * n_more) * sizeof (QdFault);

  return qd_memory_guard_grow (&sequencer->granted, in_use, error);
}

/* A packet can be the first of its APID, make its group longer, and bring new last values. */
static gboolean
has_room_for (QdSequencer *sequencer, const guint8 *packet, GError **error)
{
  const guint apid = qd_packet_get_apid (packet);

  return has_room (sequencer, 0, error)
         && (sequencer->state->apids[apid] != NULL
             || qd_memory_guard_charge (sizeof (QdCountHistory), error))
         && (!(sequencer->rules->apids[apid] & QD_RULE_JOIN_SEGMENTS)
             || qd_memory_guard_charge (2 * qd_packet_get_length (packet), error));
}

static gboolean
sequence_packets (QdSequencer *sequencer, const GArray *arrivals, GError **error)
{
  const gboolean is_packet_file = sequencer->rules->link.settings->input == QD_INPUT_PACKETS;

  if (!has_room (sequencer, arrivals->len, error))
    return FALSE;
  reserve (sequencer->runs, arrivals->len);
  reserve (sequencer->packets, arrivals->len);
  reserve (sequencer->step->faults, 2 * arrivals->len);
  for (guint i = 0; i < arrivals->len; i++)
    {
      const QdPacketArrival *arrival = &g_array_index (arrivals, QdPacketArrival, i);

      if (i + PREFETCHED_PACKETS < arrivals->len)
        __builtin_prefetch (arrival[PREFETCHED_PACKETS].bytes);
      sequencer->arrival = arrival;
      sequencer->file_offset = arrival->run->file_offset + (is_packet_file ? arrival->offset : 0);
      if (!has_room_for (sequencer, arrival->bytes, error))
        return FALSE;
      sequence_packet (sequencer, arrival->bytes);
    }
  return !qd_layout_cache_lacks_memory (sequencer->cache) || qd_memory_guard_fail (error);
}

static void
break_open_groups (QdSequencer *sequencer)
{
  sequencer->file_offset = sequencer->rules->capture->size;
  reserve (sequencer->step->faults, QD_N_APIDS);
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (sequencer->state->apids[apid] != NULL
        && sequencer->state->apids[apid]->group_state == GROUP_OPEN)
      break_group (sequencer, apid);
}

static void
point_at_copies (QdSequencer *sequencer)
{
  for (guint i = 0, offset = 0; offset < sequencer->copies->len; i++)
    {
      QdPacketRun *run = &g_array_index (sequencer->runs, QdPacketRun, i);

      if (run->bytes != NULL)
        continue;
      run->bytes = sequencer->copies->data + offset;
      offset += run->size;
    }
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  const QdFault *x = a, *y = b;

  return (x->file_offset > y->file_offset) - (x->file_offset < y->file_offset);
}

gboolean
qd_sequencer_run (QdSequencer *sequencer,
                  QdDownlinkStep *step,
                  gboolean is_last,
                  QdSequencedStep *output,
                  GError **error)
{
  const gboolean has_link_faults = step->faults->len > 0;

  sequencer->step = step;
  qd_layout_cache_trim (sequencer->cache);
  g_byte_array_set_size (sequencer->copies, 0);
  *output = (QdSequencedStep){ g_array_set_size (sequencer->runs, 0),
                               g_array_set_size (sequencer->packets, 0) };
  if (!qd_arrivals_list (sequencer->arrivals, step->runs, sequencer->job, error))
    return FALSE;
  for (guint i = 0; i < QD_N_ARRIVAL_LISTS; i++)
    {
      const GArray *arrivals = qd_arrivals_get_list (sequencer->arrivals, i);

      output->n_arrivals += arrivals->len;
      if (arrivals->len > 0 && !sequence_packets (sequencer, arrivals, error))
        return FALSE;
    }
  if (is_last)
    break_open_groups (sequencer);
  point_at_copies (sequencer);
  output->has_copies = sequencer->copies->len > 0;
  if (has_link_faults) /* its own are already in order */
    g_array_sort (step->faults, compare_offsets);
  return TRUE;
}
