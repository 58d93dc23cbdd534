/* The report of a pass: one HTML file that needs nothing else. */

#include "qd-pass-export.h"

#include "qd-html.h"
#include "qd-memory-guard.h"
#include "qd-strip-chart.h"

#define BYTES_PER_ROW 320
#define PICTURE_SCALE 2

typedef struct
{
  QdHtml *html;
  gboolean has_table; /* that is still open */
} Page;

#define ADD_ROW(page, ...) qd_html_add_cells ((page)->html, QD_HTML_CELLS (__VA_ARGS__))
#define COUNT(number) qd_label_count (number).text

static void
end_table (Page *page)
{
  if (page->has_table)
    qd_html_end (page->html);
  page->has_table = FALSE;
}

/* Does nothing while a table is open, so that a table appears with its first row. */
static void
need_table (Page *page, const char *title, const char *alignments, const char *const *headings)
{
  if (page->has_table)
    return;
  qd_html_add (page->html, "h2", title);
  qd_html_begin_table (page->html, alignments, headings);
  page->has_table = TRUE;
}

static void
add_summary (Page *page, const QdPass *pass, QdJob *job)
{
  g_autofree char *link = qd_link_describe (&pass->capture->link);
  g_autofree char *span =
      g_strdup_printf (_ ("From %s to %s"), qd_pass_label_time (pass, pass->start, TRUE).text,
                       qd_pass_label_time (pass, pass->end, TRUE).text);
  g_autofree char *dictionary =
      qd_capture_has_dictionary (pass->capture)
          ? g_strdup_printf (_ ("Dictionary: %s"), pass->capture->dictionary->name)
          : g_strdup (_ ("No dictionary"));
  g_auto (GStrv) warnings = qd_job_dup_warnings (job);

  qd_html_add (page->html, QD_HTML_ASIDE, link);
  qd_html_add (page->html, QD_HTML_ASIDE, dictionary);
  qd_html_add (page->html, QD_HTML_ASIDE, span);
  for (guint i = 0; i < pass->rules.notes->len; i++)
    qd_html_add (page->html, QD_HTML_ASIDE, pass->rules.notes->pdata[i]);
  for (guint i = 0; warnings[i] != NULL; i++)
    qd_html_add (page->html, QD_HTML_ASIDE, warnings[i]);
}

static void
add_counts (Page *page, const QdPass *pass)
{
  const QdDecodeCounts *counts = &pass->counts;
  const struct
  {
    const char *label;
    guint64 value;
  } rows[] = {
    { _ ("Bytes in the file"), pass->capture->size },
    { _ ("Frames read"), counts->link.frames_read },
    { _ ("Losses of sync"), counts->link.sync_losses },
    { _ ("Frames corrected"), counts->link.rs_corrected_frames },
    { _ ("Symbols corrected"), counts->link.rs_corrected_symbols },
    { _ ("Frames beyond correction"), counts->link.rs_failed_frames },
    { _ ("Headers beyond correction"), counts->link.fhec_failed_frames },
    { _ ("Frames that failed their CRC"), counts->link.crc_failed_frames },
    { _ ("Frames of another version or spacecraft"), counts->link.foreign_frames },
    { _ ("Duplicate frames"), counts->link.duplicate_frames },
    { _ ("Frames that came late"), counts->link.reordered_frames },
    { _ ("Packets"), counts->packets },
    { _ ("Packets that failed their CRC"), counts->crc_failed_packets },
    { _ ("Packets that may be spliced"), counts->spliced_packets },
    { _ ("Packets that came late"), counts->reordered_packets },
    { _ ("Duplicate packets"), counts->duplicate_packets },
    { _ ("Telecommands"), counts->telecommand_packets },
    { _ ("Whole groups of segments"), counts->whole_groups },
    { _ ("Incomplete groups of segments"), counts->incomplete_groups },
    { _ ("Idle packets"), counts->idle_packets },
    { _ ("Encapsulation packets"), counts->link.encapsulation_packets },
    { _ ("Broken packets"), counts->link.discarded_packets },
    { _ ("Bytes skipped"), counts->link.skipped_bytes },
    { _ ("Bytes left at the end"), counts->link.trailing_bytes },
    { _ ("Events left out of the log"), pass->n_unlogged_events },
  };

  need_table (page, _ ("Totals"), "lr", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (rows[i].value > 0)
      ADD_ROW (page, rows[i].label, COUNT (rows[i].value));
  end_table (page);
}

static void
add_sources (Page *page, const QdPass *pass)
{
  for (const QdChannelCounts *channel = pass->counts.link.channels;
       channel < pass->counts.link.channels + QD_N_CHANNELS; channel++)
    if (channel->frames > 0)
      {
        need_table (page, _ ("Virtual channels"), "lrrrrr",
                    (const char *[]){ _ ("Channel"), _ ("Frames"), _ ("Gaps"),
                                      pass->capture->link.frame_type == QD_FRAME_TM
                                          ? _ ("Missing, at least")
                                          : _ ("Missing"),
                                      _ ("Corrected"), _ ("Rejected") });
        ADD_ROW (page, COUNT (channel - pass->counts.link.channels), COUNT (channel->frames),
                 COUNT (channel->gaps), COUNT (channel->missing_frames),
                 COUNT (channel->rs_corrected_frames), COUNT (channel->rejected_frames));
      }
  end_table (page);
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (pass->apids[apid].packets > 0)
      {
        need_table (page, _ ("Packets"), "lrr",
                    (const char *[]){ "APID", _ ("Packets"), _ ("Jumps") });
        ADD_ROW (page, COUNT (apid), COUNT (pass->apids[apid].packets),
                 COUNT (pass->apids[apid].sequence_jumps));
      }
  end_table (page);
}

static void
add_events (Page *page, const QdPass *pass, gboolean violations)
{
  for (guint i = 0; i < pass->events->len; i++)
    {
      const QdEvent *event = &g_array_index (pass->events, QdEvent, i);
      g_autofree char *text = NULL;

      if ((event->kind == QD_EVENT_VIOLATION) != violations)
        continue;
      text = qd_event_describe (event);
      need_table (page, violations ? _ ("Limit violations") : _ ("Faults"), "lrl",
                  (const char *[]){ _ ("Time"), _ ("File offset"), _ ("Event") });
      ADD_ROW (page,
               qd_pass_label_time (pass, qd_pass_get_position (pass, event->moment), TRUE).text,
               COUNT (event->file_offset), text);
    }
  end_table (page);
}

static void
add_statistics (Page *page, const QdPass *pass)
{
  for (guint i = 0; i < pass->series->len && qd_capture_has_dictionary (pass->capture); i++)
    {
      const QdSeries *series = pass->series->pdata[i];
      const QdStatistics *values = &series->values;
      const guint64 count = qd_statistics_get_count (values);

      if (count == 0)
        continue;
      need_table (page, _ ("Parameters"), "llrrrrl",
                  (const char *[]){ "APID", _ ("Name"), _ ("Values"), _ ("Minimum"), _ ("Mean"),
                                    _ ("Maximum"), _ ("Unit") });
      ADD_ROW (page, COUNT (series->apid), series->parameter->name, COUNT (count),
               qd_label_number (qd_statistics_get_min (values), 6).text,
               qd_label_number (qd_statistics_get_sum (values) / count, 6).text,
               qd_label_number (qd_statistics_get_max (values), 6).text,
               series->parameter->type->unit);
    }
  end_table (page);
}

static void
draw_picture (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer traces)
{
  qd_strip_chart_draw (traces, cr, area, theme, NAN);
}

static gboolean
add_picture (Page *page, const QdPlots *plots, QdJob *job, GError **error)
{
  g_autoptr (QdTraces) traces = qd_traces_decode (plots, job, error);

  return traces != NULL
         && qd_html_add_figure (page->html, _ ("Plots of the chosen parameters against time"),
                                qd_strip_chart_get_size (plots), PICTURE_SCALE, draw_picture,
                                traces, job, error);
}

gboolean
qd_pass_write_report (const QdPlots *plots, const char *path, QdJob *job, GError **error)
{
  const QdPass *pass = plots->pass;
  g_autoptr (QdHtml) html = qd_html_new (pass->capture->name);
  Page page = { html };

  if (!qd_capture_check_overwrite (pass->capture, path, error))
    return FALSE;
  add_summary (&page, pass, job);
  if (plots->count > 0 && !add_picture (&page, plots, job, error))
    return FALSE;
  if (!qd_memory_guard_check (
          2 * (qd_html_get_size (html) + qd_pass_measure_listing (pass, BYTES_PER_ROW)), error))
    return FALSE;
  add_counts (&page, pass);
  add_sources (&page, pass);
  add_events (&page, pass, TRUE);
  add_events (&page, pass, FALSE);
  add_statistics (&page, pass);
  return qd_html_write (html, path, error);
}
