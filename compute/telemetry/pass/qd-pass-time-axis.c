/* Which time a pass is plotted against. */

#include "qd-pass-private.h"

/* A day number up to this counts from the start of a year or of the mission, not from 1958. */
#define MIN_CALENDAR_DAYS 1000

void
qd_clocks_add_packets (QdClocks *clocks, const QdLayout *layout, guint n_packets)
{
  clocks->n_decoded += layout->fields->len > 0 ? n_packets : 0;
  clocks->n_timed += layout->n_time_parts > 0 ? n_packets : 0;
  clocks->counts_ticks |= layout->counts_ticks;
  if (!layout->has_calendar_time)
    return;
  clocks->mixes_scales |=
      clocks->n_calendar > 0 && g_strcmp0 (clocks->time_scale, layout->time_scale) != 0;
  clocks->assumes_epoch |= layout->assumes_epoch;
  clocks->time_scale = layout->time_scale;
  clocks->n_calendar += n_packets;
}

static gboolean
has_span (const QdTimeStats *times)
{
  return times->latest > times->earliest && isfinite (times->latest - times->earliest);
}

/* Why the times of @n_packets would make a poor axis, or NULL. */
static const char *
find_axis_problem (const QdTimeStats *times, guint64 n_packets)
{
  if (!has_span (times))
    return _ ("does not advance");
  if (times->count < 0.9 * n_packets)
    return _ ("is missing from many packets");
  if (times->n_lagging > 0.02 * times->count)
    return _ ("is out of order");
  return times->longest_step > 0.5 * (times->latest - times->earliest)
             ? _ ("jumps over most of the pass")
             : NULL;
}

static QdTimeAxis
choose_axis (QdPass *pass, const QdClocks *clocks, int wanted, QdJob *job)
{
  const char *problem = clocks->counts_ticks ? _ ("counts ticks of an unstated length")
                        : clocks->mixes_scales
                            ? _ ("is counted on different time scales")
                            : find_axis_problem (&clocks->times, clocks->n_decoded);

  if (wanted == QD_TIME_AXIS_INDEX
      || (wanted != QD_PARAM_UNSET
          && has_span (wanted == QD_TIME_AXIS_FRAMES ? &clocks->frame_times : &clocks->times)))
    return wanted;
  if (wanted != QD_PARAM_UNSET)
    qd_job_warn (job, _ ("The time that was chosen for the axis is missing, or does not advance."));
  if (problem == NULL)
    return QD_TIME_AXIS_PACKETS;
  pass->time_problem = clocks->times.count > 0 ? problem : NULL;
  return find_axis_problem (&clocks->frame_times, pass->counts.packets) == NULL
             ? QD_TIME_AXIS_FRAMES
             : QD_TIME_AXIS_INDEX;
}

void
qd_pass_choose_time_base (QdPass *pass, const QdClocks *clocks, int wanted, QdJob *job)
{
  const QdLink *link = &pass->capture->link;
  const QdTimeAxis axis = choose_axis (pass, clocks, wanted, job);
  const gboolean of_frames =
      axis == QD_TIME_AXIS_FRAMES
      || (axis == QD_TIME_AXIS_INDEX && (clocks->times.count == 0 || clocks->counts_ticks));
  const QdTimeStats *times = of_frames ? &clocks->frame_times : &clocks->times;
  const gboolean assumes_epoch = of_frames || clocks->assumes_epoch;
  const gboolean is_calendar =
      (of_frames ? link->frame_time == QD_FRAME_TIME_CDS : clocks->n_calendar == clocks->n_timed)
      && (!assumes_epoch || times->latest > (double) MIN_CALENDAR_DAYS * QD_SECONDS_PER_DAY);

  pass->uses_frame_time = of_frames;
  if (times->count > 0)
    pass->clock = is_calendar ? QD_TIME_CALENDAR : QD_TIME_SECONDS;
  if (pass->clock == QD_TIME_CALENDAR && !of_frames && !clocks->mixes_scales)
    pass->time_scale = clocks->time_scale;
  if (pass->clock == QD_TIME_CALENDAR && pass->time_scale == NULL)
    qd_notes_add (
        &pass->rules, "%s",
        assumes_epoch
            ? _ (
                "Dates are those of the spacecraft’s clock, whose days are taken to count from 1958.")
            : _ (
                "Dates are those of the spacecraft’s clock, counted from its epoch without leap seconds."));
  if (link->has_unplaced_time && axis == QD_TIME_AXIS_INDEX)
    qd_notes_add (
        &pass->rules, "%s",
        _ ("The frames seem to have a time code, but nothing shows at which byte it starts, so it is not used."));
  pass->end = MAX (pass->counts.packets, 2) - 1;
  if (axis != QD_TIME_AXIS_INDEX)
    {
      pass->time_base = pass->clock;
      pass->start = times->earliest;
      pass->end = times->latest;
    }
}
