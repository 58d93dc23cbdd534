/* The report of a pass: one HTML file that needs nothing else. */

#include "qd-pass-export.h"

#include "qd-figure.h"
#include "qd-file.h"
#include "qd-memory-guard.h"
#include "qd-strip-chart.h"

#define BYTES_PER_ROW 320
#define PICTURE_SCALE 2

static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#222;max-width:1100px;margin:2em auto;padding:0 1em}"
    "h1{margin-bottom:.1em}h2{margin-top:1.8em;font-size:1.15em}p{color:#555;margin:.2em 0}"
    "img{width:100%;margin-top:1.5em}table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{padding:.2em 1.6em .2em 0;text-align:left;border-bottom:1px solid #e3e3e3}.r{text-align:right}";

typedef struct
{
  GString *html;
  const char *alignments; /* l or r for each column of the open table */
} Page;

static void
add_element (Page *page, const char *tag, const char *text)
{
  g_autofree char *escaped = g_markup_escape_text (text, -1);

  g_string_append_printf (page->html, "<%s>%s</%s>\n", tag, escaped, tag);
}

static void
add_cells (Page *page, const char *tag, const char *const *cells)
{
  g_string_append (page->html, "<tr>");
  for (guint i = 0; page->alignments[i] != '\0'; i++)
    {
      g_autofree char *escaped = g_markup_escape_text (cells[i] != NULL ? cells[i] : "", -1);

      g_string_append_printf (page->html, "<%s%s>%s</%s>", tag,
                              page->alignments[i] == 'r' ? " class=\"r\"" : "", escaped, tag);
    }
  g_string_append (page->html, "</tr>\n");
}

#define ADD_ROW(page, ...) add_cells (page, "td", (const char *[]){ __VA_ARGS__ })
#define COUNT(number) qd_label_count (number).text

static void
end_table (Page *page)
{
  if (g_steal_pointer (&page->alignments) != NULL)
    g_string_append (page->html, "</table>\n");
}

/* Does nothing while a table is open, so that a table appears with its first row. */
static void
need_table (Page *page, const char *title, const char *alignments, const char *const *headings)
{
  if (page->alignments != NULL)
    return;
  add_element (page, "h2", title);
  g_string_append (page->html, "<table>\n");
  page->alignments = alignments;
  if (headings != NULL)
    add_cells (page, "th", headings);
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

  add_element (page, "h1", pass->capture->name);
  add_element (page, "p", link);
  add_element (page, "p", dictionary);
  add_element (page, "p", span);
  for (guint i = 0; i < pass->rules.notes->len; i++)
    add_element (page, "p", pass->rules.notes->pdata[i]);
  for (guint i = 0; warnings[i] != NULL; i++)
    add_element (page, "p", warnings[i]);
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
  const QdSize size = qd_strip_chart_get_size (plots);
  g_autoptr (QdTraces) traces = qd_traces_decode (plots, job, error);
  g_autoptr (GByteArray) png =
      traces != NULL ? qd_figure_encode_png (size, PICTURE_SCALE, draw_picture, traces, job, error)
                     : NULL;
  g_autofree char *encoded = NULL;
  g_autofree char *label =
      g_markup_escape_text (_ ("Plots of the chosen parameters against time"), -1);

  if (png == NULL)
    return FALSE;
  encoded = g_base64_encode (png->data, png->len);
  g_string_append_printf (page->html, "<img alt=\"%s\" src=\"data:image/png;base64,%s\"/>\n", label,
                          encoded);
  return TRUE;
}

gboolean
qd_pass_write_report (const QdPlots *plots, const char *path, QdJob *job, GError **error)
{
  const QdPass *pass = plots->pass;
  g_autoptr (GString) html =
      g_string_new ("<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"/>\n");
  Page page = { html };

  if (!qd_capture_check_overwrite (pass->capture, path, error))
    return FALSE;
  add_element (&page, "title", pass->capture->name);
  g_string_append_printf (html, "<style>%s</style></head><body>\n", style);
  add_summary (&page, pass, job);
  if (plots->count > 0 && !add_picture (&page, plots, job, error))
    return FALSE;
  if (!qd_memory_guard_check (2 * (html->len + qd_pass_measure_listing (pass, BYTES_PER_ROW)),
                              error))
    return FALSE;
  add_counts (&page, pass);
  add_sources (&page, pass);
  add_events (&page, pass, TRUE);
  add_events (&page, pass, FALSE);
  add_statistics (&page, pass);
  g_string_append (html, "</body></html>\n");
  return qd_file_write (path, html->str, html->len, error);
}
