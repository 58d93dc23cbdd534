/* The health of the link up to the position: totals, and a table each for channels and APIDs. */

#include "qd-telemetry-views.h"

#define MAX_TABLES_HEIGHT 124
/* More lines than this would be slow to lay out several times a second. */
#define MAX_LISTED_APIDS 100

static guint64
count_withheld (const QdDecodeCounts *counts)
{
  return counts->crc_failed_packets + counts->spliced_packets + counts->incomplete_groups;
}

/* Sets the label at a place of @grid, which is made at first use. Numbers stand at the right. */
static GtkWidget *
set_cell (GtkGrid *grid, int column, int row, const char *text, const char *const *classes)
{
  GtkWidget *label = gtk_grid_get_child_at (grid, column, row);
  const gboolean is_number = g_strv_contains (classes, "numeric");

  if (label == NULL)
    {
      label = g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", is_number ? 1.0 : 0.0,
                            "justify", is_number ? GTK_JUSTIFY_RIGHT : GTK_JUSTIFY_LEFT,
                            "css-classes", classes, NULL);
      gtk_grid_attach (grid, label, column, row, 1, 1);
    }
  gtk_label_set_label (GTK_LABEL (label), text);
  return label;
}

static void
show_totals (QdPlayer *player, GtkGrid *grid)
{
  const QdPass *pass = qd_player_get_pass (player);
  const QdSnapshot *snapshot = qd_player_get_snapshot (player);
  const QdDecodeCounts *counts = &snapshot->status.counts;
  const gboolean lacks_frames = pass->capture->link.input == QD_INPUT_PACKETS;
  const gboolean has_rare = pass->counts.link.duplicate_frames + pass->counts.duplicate_packets
                                + count_withheld (&pass->counts)
                            > 0;
  const struct
  {
    const char *title, *help;
    guint64 count;
    gboolean is_of_frames, is_fault, is_rare;
  } cells[] = {
    { _ ("Frames"), _ ("Whole frames found"), counts->link.frames_read, TRUE },
    { _ ("Packets"), _ ("Whole packets, without idle ones"), snapshot->all_apids.packets },
    { _ ("Rejected"), _ ("Frames that failed a check, or came from another spacecraft"),
      qd_link_counts_get_rejected (&counts->link), TRUE, TRUE },
    { _ ("Missing"), _ ("Frames that the channels’ counts skipped"), counts->link.missing_frames,
      TRUE, TRUE },
    { _ ("Corrected"), _ ("Frames that Reed-Solomon decoding repaired"),
      counts->link.rs_corrected_frames, TRUE },
    { _ ("Jumps"), _ ("Breaks in the packets’ sequence counts"), snapshot->all_apids.sequence_jumps,
      FALSE, TRUE },
    { _ ("Duplicates"), _ ("Frames and packets that came more than once"),
      counts->link.duplicate_frames + counts->duplicate_packets, .is_rare = TRUE },
    { _ ("Withheld"),
      _ ("Packets that give no values: they failed their CRC, may be spliced, or lack a segment"),
      count_withheld (counts), FALSE, TRUE, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cells); i++)
    {
      const QdLabel text = cells[i].is_of_frames && lacks_frames ? (QdLabel){ "–" }
                                                                 : qd_label_count (cells[i].count);
      GtkWidget *labels[] = { set_cell (grid, i % 2 * 2, i / 2, cells[i].title,
                                        (const char *[]){ "caption", "dim-label", NULL }),
                              set_cell (grid, i % 2 * 2 + 1, i / 2, text.text,
                                        (const char *[]){ "caption-heading", "numeric", NULL }) };

      gtk_widget_set_margin_start (labels[0], i % 2 * 16);
      qd_widget_set_css_class (labels[1], "warning", cells[i].is_fault && cells[i].count > 0);
      for (guint k = 0; k < G_N_ELEMENTS (labels); k++)
        g_object_set (labels[k], "tooltip-text", cells[i].help, "visible",
                      has_rare || !cells[i].is_rare, NULL);
    }
}

/* @cells holds QdLabel, row after row. Each column is one label, with a line for each row. */
static void
show_table (GtkWidget *grid, const char *const *headings, const GArray *cells)
{
  const guint n_columns = g_strv_length ((GStrv) headings);

  gtk_widget_set_visible (grid, cells->len > 0);
  for (guint column = 0; column < n_columns; column++)
    {
      const char *alignment = column > 0 ? "numeric" : NULL;
      g_autoptr (GString) text = g_string_new (NULL);

      for (guint i = column; i < cells->len; i += n_columns)
        g_string_append_printf (text, "%s%s", i > column ? "\n" : "",
                                g_array_index (cells, QdLabel, i).text);
      set_cell (GTK_GRID (grid), column, 0, headings[column],
                (const char *[]){ "caption", "dim-label", alignment, NULL });
      set_cell (GTK_GRID (grid), column, 1, text->str,
                (const char *[]){ "caption", alignment, NULL });
    }
}

/* Without a time, a rate can only be a share of all packets. */
static QdLabel
label_rate (const QdPass *pass, guint64 n_packets, double elapsed)
{
  QdLabel label;

  if (pass->time_base == QD_TIME_PACKETS)
    g_snprintf (label.text, sizeof label.text, _ ("%.1f%%"),
                100 * n_packets / (floor (elapsed) + 1));
  else if (n_packets >= elapsed / 10)
    g_snprintf (label.text, sizeof label.text, _ ("%s/s"),
                qd_label_number (elapsed > 0 ? n_packets / elapsed : 0, 3).text);
  else
    g_snprintf (label.text, sizeof label.text, _ ("%.1f/h"), 3600 * n_packets / elapsed);
  return label;
}

static void
show_tables (QdPlayer *player, GtkWidget *box)
{
  const QdPass *pass = qd_player_get_pass (player);
  const QdSnapshot *snapshot = qd_player_get_snapshot (player);
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (QdLabel));
  int height;

  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      const QdChannelCounts *counts = &snapshot->status.counts.link.channels[i];

      if (pass->counts.link.channels[i].frames > 0)
        g_array_append_vals (cells,
                             (QdLabel[]){ qd_label_count (i), qd_label_count (counts->frames),
                                          qd_label_count (counts->gaps),
                                          qd_label_count (counts->rejected_frames),
                                          qd_label_count (counts->rs_corrected_frames) },
                             5);
    }
  show_table (
      gtk_widget_get_first_child (box),
      (const char *[]){ _ ("VC"), _ ("Frames"), _ ("Gaps"), _ ("Failed"), _ ("Fixed"), NULL },
      cells);

  g_array_set_size (cells, 0);
  for (guint apid = 0, n_rows = 0; apid < QD_N_APIDS && n_rows <= MAX_LISTED_APIDS; apid++)
    {
      const QdApidCounts *counts = &snapshot->apids[apid];

      if (pass->apids[apid].packets > 0)
        g_array_append_vals (
            cells,
            n_rows++ == MAX_LISTED_APIDS
                ? (QdLabel[4]){ { "…" } }
                : (QdLabel[]){ qd_label_count (apid), qd_label_count (counts->packets),
                               label_rate (pass, counts->packets,
                                           snapshot->status.position - pass->start),
                               qd_label_count (counts->sequence_jumps) },
            4);
    }
  show_table (gtk_widget_get_last_child (box),
              (const char *[]){ "APID", _ ("Packets"), _ ("Rate"), _ ("Jumps"), NULL }, cells);

  /* The sidebar gives a scrolled window only its minimum height. */
  gtk_widget_measure (box, GTK_ORIENTATION_VERTICAL, -1, NULL, &height, NULL, NULL);
  gtk_widget_set_size_request (gtk_widget_get_ancestor (box, GTK_TYPE_SCROLLED_WINDOW), -1,
                               MIN (height, MAX_TABLES_HEIGHT));
}

void
qd_link_panel_fill (GtkGrid *totals, GtkBox *tables, QdPlayer *player)
{
  g_signal_connect_object (player, "counts-changed", G_CALLBACK (show_totals), totals, 0);
  g_signal_connect_object (player, "counts-changed", G_CALLBACK (show_tables), tables, 0);
}
