#include "qd-sequencer.h"

#include "qd-memory-guard.h"

#define HASH_TABLE_ENTRY_BYTES 32
#define MIN_COUNT_RANGE 256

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

  QdDownlinkStep *step;
  QdPacketRun run; /* these two describe the packet in hand */
  QdSequencedPacket current;
  GByteArray *run_bytes; /* of a run whose lead lies elsewhere */
  GByteArray *bytes;     /* of the output's runs, back to back */
  QdSequencedStep output;
  gsize granted; /* by the memory guard, for those two and the step's faults */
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

gsize
qd_sequencer_measure_state (const QdSequencer *sequencer)
{
  const QdSequencerState *state = sequencer->state;
  gsize size =
      sizeof *state
      + g_hash_table_size (state->last_values) * (sizeof (QdLastValue) + HASH_TABLE_ENTRY_BYTES);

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
qd_sequencer_new (const QdDecodeRules *rules, QdDecodeCounts *counts)
{
  QdSequencer *sequencer = g_new0 (QdSequencer, 1);

  sequencer->rules = rules;
  sequencer->counts = counts;
  sequencer->state = copy_state (g_new0 (QdSequencerState, 1), NULL);
  sequencer->cache = qd_layout_cache_new (
      (QdLayoutContext){ rules->capture->dictionary, rules->parts, sequencer->state->last_values },
      1);
  sequencer->scratch = g_array_new (FALSE, FALSE, sizeof (guint64));
  sequencer->run_bytes = g_byte_array_new ();
  sequencer->bytes = g_byte_array_new ();
  sequencer->output.runs = g_array_new (FALSE, FALSE, sizeof (QdPacketRun));
  sequencer->output.packets = g_array_new (FALSE, FALSE, sizeof (QdSequencedPacket));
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
  g_byte_array_unref (sequencer->run_bytes);
  g_byte_array_unref (sequencer->bytes);
  g_array_unref (sequencer->output.runs);
  g_array_unref (sequencer->output.packets);
  g_free (sequencer);
}

static void
add_fault (QdSequencer *sequencer, QdEventKind kind, guint apid)
{
  g_array_append_val (sequencer->step->faults,
                      ((QdFault){ kind, apid, 1, sequencer->run.file_offset }));
}

/* The bytes may still move, so until the end of the step a run has only its offset among them. */
static guint8 *
add_run (QdSequencer *sequencer, const guint8 *packet, QdLayout *layout)
{
  const gsize length = qd_packet_get_length (packet);
  QdPacketRun *run = &sequencer->run;

  sequencer->current.layout = layout;
  run->size = qd_layout_get_size (layout, length);
  run->batch_offset = sequencer->bytes->len;
  g_array_append_vals (sequencer->output.runs, run, 1);
  g_array_append_val (sequencer->output.packets, sequencer->current);
  g_byte_array_set_size (sequencer->bytes, run->batch_offset + run->size);
  return memcpy (sequencer->bytes->data + run->batch_offset, packet, length);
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
  guint8 *copy = add_run (sequencer, packet, layout);

  if (layout->keeps_last_values || layout->inputs->len > 0)
    qd_last_values_update (sequencer->state->last_values, layout, copy, sequencer->scratch);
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

static gboolean
has_crc (const QdSequencer *sequencer, const guint8 *packet)
{
  return sequencer->rules->crc_lengths[qd_packet_get_apid (packet)]
             >> qd_packet_get_length (packet) % QD_N_LENGTH_CLASSES
         & 1;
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
  if (grouping != QD_GROUPING_LAST && has_crc (sequencer, packet))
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
  const guint64 hash = qd_hash_bytes (packet, sequencer->current.length);
  QdCountHistory *history = stream->history;
  gint64 position;

  if (wraps_early (history, packet))
    memset (history, 0, sizeof *history);
  position = qd_count_history_unwrap (history, sequencer->current.sequence, QD_SEQUENCE_MASK);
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
  sequencer->current.sequence = (history->furthest + stream->n_unordered) & QD_SEQUENCE_MASK;
  return TRUE;
}

static gboolean
is_spliced (const QdSequencer *sequencer, const guint8 *packet)
{
  const QdDecodeRules *rules = sequencer->rules;
  guint64 hash;

  if (!sequencer->run.spans_frames || rules->n_spliced == 0)
    return FALSE;
  hash = qd_hash_bytes (packet, sequencer->current.length);
  for (guint i = 0; i < rules->n_spliced; i++)
    if (rules->spliced[i] == hash)
      return TRUE;
  return FALSE;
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

  sequencer->current.sequence = qd_packet_get_sequence (packet);
  if (apid == QD_IDLE_APID)
    sequencer->counts->idle_packets++;
  else if (rules & QD_RULE_SET_COMMANDS_APART && qd_packet_is_telecommand (packet))
    {
      sequencer->counts->telecommand_packets++;
      g_byte_array_append (sequencer->step->telecommands, packet, sequencer->current.length);
    }
  else if (stream->history != NULL && !follow_sequence (sequencer, stream, packet))
    return;
  else if (has_crc (sequencer, packet)
           && qd_telemetry_dsp (qd_cpu_best_level ())->crc (packet, sequencer->current.length) != 0)
    withhold (sequencer, packet, QD_WITHHELD_FOR_CRC);
  else if (!has_crc (sequencer, packet) && is_spliced (sequencer, packet))
    withhold (sequencer, packet, QD_WITHHELD_AS_SPLICED);
  else if (rules & QD_RULE_GIVE_NO_VALUES)
    withhold (sequencer, packet, QD_WITHHELD_QUIETLY);
  else if (rules & QD_RULE_JOIN_SEGMENTS)
    join_segment (sequencer, packet);
  else
    deliver (sequencer, packet);
}

/* A packet can be the first of its APID, make its group longer, and bring new last values. */
static gboolean
has_room_for (QdSequencer *sequencer, const guint8 *packet, GError **error)
{
  const guint apid = qd_packet_get_apid (packet);
  const ApidState *stream = sequencer->state->apids[apid];
  const gsize in_use =
      sequencer->bytes->len
      + sequencer->output.runs->len * (sizeof (QdPacketRun) + sizeof (QdSequencedPacket))
      + sequencer->step->faults->len * sizeof (QdFault)
      + g_hash_table_size (sequencer->state->last_values)
            * (sizeof (QdLastValue) + HASH_TABLE_ENTRY_BYTES);

  return qd_memory_guard_grow (&sequencer->granted, in_use, error)
         && (stream != NULL || qd_memory_guard_charge (sizeof (QdCountHistory), error))
         && (!(sequencer->rules->apids[apid] & QD_RULE_JOIN_SEGMENTS)
             || qd_memory_guard_charge (2 * qd_packet_get_length (packet), error));
}

static gboolean
sequence_run (QdSequencer *sequencer, const QdPacketRun *run, GError **error)
{
  const QdLink *link = sequencer->rules->link.settings;
  const guint8 *bytes =
      run->lead_size > 0
          ? qd_packet_run_copy (run, g_byte_array_set_size (sequencer->run_bytes, run->size)->data)
          : run->bytes;

  sequencer->run = *run;
  sequencer->run.lead_size = 0;
  for (gsize offset = 0; offset < run->size;
       offset += link->packet_prefix + sequencer->current.length)
    {
      const guint8 *packet = bytes + offset + link->packet_prefix;

      sequencer->current.length = qd_packet_get_length (packet);
      sequencer->run.spans_frames &= offset == 0;
      if (link->input == QD_INPUT_PACKETS)
        sequencer->run.file_offset = run->file_offset + offset;
      if (!has_room_for (sequencer, packet, error))
        return FALSE;
      sequence_packet (sequencer, packet);
    }
  return !qd_layout_cache_lacks_memory (sequencer->cache) || qd_memory_guard_fail (error);
}

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  const QdFault *x = a, *y = b;

  return (x->file_offset > y->file_offset) - (x->file_offset < y->file_offset);
}

const QdSequencedStep *
qd_sequencer_run (QdSequencer *sequencer, QdDownlinkStep *step, gboolean is_last, GError **error)
{
  const gboolean has_link_faults = step->faults->len > 0;

  sequencer->step = step;
  qd_layout_cache_trim (sequencer->cache);
  g_array_set_size (sequencer->output.runs, 0);
  g_array_set_size (sequencer->output.packets, 0);
  g_byte_array_set_size (sequencer->bytes, 0);
  for (guint i = 0; i < step->runs->len; i++)
    if (!sequence_run (sequencer, &g_array_index (step->runs, QdPacketRun, i), error))
      return NULL;
  sequencer->run.file_offset = sequencer->rules->capture->size;
  for (guint apid = 0; apid < QD_N_APIDS && is_last; apid++)
    if (sequencer->state->apids[apid] != NULL
        && sequencer->state->apids[apid]->group_state == GROUP_OPEN)
      break_group (sequencer, apid);

  for (guint i = 0; i < sequencer->output.runs->len; i++)
    {
      QdPacketRun *run = &g_array_index (sequencer->output.runs, QdPacketRun, i);

      run->bytes = sequencer->bytes->data + run->batch_offset;
    }
  if (has_link_faults) /* its own are already in order */
    g_array_sort (step->faults, compare_offsets);
  return &sequencer->output;
}
