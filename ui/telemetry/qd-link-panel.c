#include "qd-telemetry-widgets.h"

#define MAX_TABLES_HEIGHT 124
#define MAX_TABLE_COLUMNS 5
/* More lines than this would be slow to lay out several times a second. */
#define MAX_LISTED_APIDS 100

enum
{
  FRAMES,
  PACKETS,
  REJECTED,
  MISSING,
  CORRECTED,
  JUMPS,
  DUPLICATES,
  WITHHELD,
  N_COUNTS
};

/* Each column is one label, with a line for each row. */
typedef struct
{
  GtkWidget *box;
  guint n_columns;
  GtkLabel *labels[MAX_TABLE_COLUMNS];
  GString *texts[MAX_TABLE_COLUMNS]; /* while the rows are being added */
} Table;

struct _QdLinkPanel
{
  GtkBox parent_instance;
  QdPlayer *player;
  GtkWidget *scroller;
  GtkLabel *counts[N_COUNTS];
  Table channels, apids;
};

G_DEFINE_FINAL_TYPE (QdLinkPanel, qd_link_panel, GTK_TYPE_BOX)

static guint64
count_withheld (const QdDecodeCounts *counts)
{
  return counts->crc_failed_packets + counts->spliced_packets + counts->incomplete_groups;
}

static void
show_counts (QdLinkPanel *self, const QdDecodeCounts *counts, QdApidCounts totals)
{
  const QdPass *pass = qd_player_get_pass (self->player);
  const gboolean has_frames = pass->capture->link.input != QD_INPUT_PACKETS;
  const gboolean has_rare_counts = pass->counts.link.duplicate_frames
                                       + pass->counts.duplicate_packets
                                       + count_withheld (&pass->counts)
                                   > 0;
  const guint64 values[N_COUNTS] = {
    [FRAMES] = counts->link.frames_read,
    [PACKETS] = totals.packets,
    [REJECTED] = qd_link_counts_get_rejected (&counts->link),
    [MISSING] = counts->link.missing_frames,
    [CORRECTED] = counts->link.rs_corrected_frames,
    [JUMPS] = totals.sequence_jumps,
    [DUPLICATES] = counts->link.duplicate_frames + counts->duplicate_packets,
    [WITHHELD] = count_withheld (counts),
  };

  for (int i = 0; i < N_COUNTS; i++)
    {
      qd_label_update (self->counts[i], has_frames || i == PACKETS || i >= JUMPS
                                            ? qd_label_count (values[i]).text
                                            : "–");
      qd_widget_set_css_class (
          self->counts[i], "warning",
          values[i] > 0 && (i == REJECTED || i == MISSING || i == JUMPS || i == WITHHELD));
      gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->counts[i])),
                              i < DUPLICATES || has_rare_counts);
    }
}

static void
add_row (Table *table, const QdLabel *cells)
{
  for (guint i = 0; i < table->n_columns; i++)
    if (table->texts[i] == NULL)
      table->texts[i] = g_string_new (cells[i].text);
    else
      g_string_append (g_string_append_c (table->texts[i], '\n'), cells[i].text);
}

static void
show_rows (Table *table)
{
  gtk_widget_set_visible (table->box, table->texts[0] != NULL);
  for (guint i = 0; i < table->n_columns && table->texts[i] != NULL; i++)
    {
      qd_label_update (table->labels[i], table->texts[i]->str);
      g_string_free (g_steal_pointer (&table->texts[i]), TRUE);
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

/* Also counts the packets and the jumps of all APIDs. */
static void
show_apids (QdLinkPanel *self, double position, QdApidCounts *totals)
{
  const QdPass *pass = qd_player_get_pass (self->player);

  totals->packets = totals->sequence_jumps = 0;
  for (guint apid = 0, n_rows = 0; apid < QD_N_APIDS; apid++)
    if (pass->apids[apid].packets > 0)
      {
        const QdApidCounts counts = qd_player_get_snapshot (self->player)->apids[apid];

        totals->packets += counts.packets;
        totals->sequence_jumps += counts.sequence_jumps;
        if (n_rows++ < MAX_LISTED_APIDS)
          add_row (&self->apids,
                   (QdLabel[]){ qd_label_count (apid), qd_label_count (counts.packets),
                                label_rate (pass, counts.packets, position - pass->start),
                                qd_label_count (counts.sequence_jumps) });
        else if (n_rows == MAX_LISTED_APIDS + 1)
          add_row (&self->apids, (QdLabel[MAX_TABLE_COLUMNS]){ { "…" } });
      }
  show_rows (&self->apids);
}

static void
show_channels (QdLinkPanel *self, const QdChannelCounts *channels)
{
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    if (qd_player_get_pass (self->player)->counts.link.channels[i].frames > 0)
      add_row (&self->channels,
               (QdLabel[]){ qd_label_count (i), qd_label_count (channels[i].frames),
                            qd_label_count (channels[i].gaps),
                            qd_label_count (channels[i].rejected_frames),
                            qd_label_count (channels[i].rs_corrected_frames) });
  show_rows (&self->channels);
}

static void
refresh (QdLinkPanel *self)
{
  QdReplayStatus status = qd_player_get_snapshot (self->player)->status;
  QdApidCounts totals;
  int height;

  show_channels (self, status.counts.link.channels);
  show_apids (self, status.position, &totals);
  show_counts (self, &status.counts, totals);
  gtk_widget_measure (gtk_scrolled_window_get_child (GTK_SCROLLED_WINDOW (self->scroller)),
                      GTK_ORIENTATION_VERTICAL, -1, NULL, &height, NULL, NULL);
  gtk_widget_set_size_request (self->scroller, -1, MIN (height, MAX_TABLES_HEIGHT));
}

GtkWidget *
qd_link_panel_new (QdPlayer *player)
{
  QdLinkPanel *self =
      g_object_new (QD_TYPE_LINK_PANEL, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->player = player;

  g_signal_connect_object (player, "values-changed", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}

static void
qd_link_panel_class_init (QdLinkPanelClass *klass)
{
}

static GtkWidget *
make_label (const char *text, gboolean is_number, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "hexpand", TRUE, "xalign",
                       is_number ? 1.0 : 0.0, "justify",
                       is_number ? GTK_JUSTIFY_RIGHT : GTK_JUSTIFY_LEFT, "css-classes",
                       (const char *[]){ style, is_number ? "numeric" : "dim-label", NULL }, NULL);
}

static GtkWidget *
pad (GtkWidget *widget)
{
  g_object_set (widget, "margin-start", 12, "margin-end", 12, "margin-top", 8, "margin-bottom", 8,
                NULL);
  return widget;
}

static GtkWidget *
make_counts (QdLinkPanel *self)
{
  const struct
  {
    const char *name, *title, *help;
  } rows[N_COUNTS] = {
    [FRAMES] = { "frames", _ ("Frames"), _ ("Whole frames found") },
    [PACKETS] = { "packets", _ ("Packets"), _ ("Whole packets, without idle ones") },
    [REJECTED] = { "rejected", _ ("Rejected"),
                   _ ("Frames that failed a check, or came from another spacecraft") },
    [MISSING] = { "missing", _ ("Missing"), _ ("Frames that the channels’ counts skipped") },
    [CORRECTED] = { "corrected", _ ("Corrected"),
                    _ ("Frames that Reed-Solomon decoding repaired") },
    [JUMPS] = { "jumps", _ ("Jumps"), _ ("Breaks in the packets’ sequence counts") },
    [DUPLICATES] = { "duplicates", _ ("Duplicates"),
                     _ ("Frames and packets that came more than once") },
    [WITHHELD] = { "withheld", _ ("Withheld"),
                   _ ("Packets that give no values: they failed their CRC, may be spliced, or lack a segment") },
  };
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 20, "row-spacing", 3,
                                "column-homogeneous", TRUE, NULL);

  for (int i = 0; i < N_COUNTS; i++)
    {
      GtkBox *cell = g_object_new (GTK_TYPE_BOX, "spacing", 4, "tooltip-text", rows[i].help, NULL);

      self->counts[i] = GTK_LABEL (make_label ("", TRUE, "caption-heading"));
      gtk_widget_set_name (GTK_WIDGET (self->counts[i]), rows[i].name);
      gtk_box_append (cell, make_label (rows[i].title, FALSE, "caption"));
      gtk_box_append (cell, GTK_WIDGET (self->counts[i]));
      gtk_widget_set_visible (GTK_WIDGET (cell), i < DUPLICATES);
      gtk_grid_attach (grid, GTK_WIDGET (cell), i % 2, i / 2, 1, 1);
    }
  return GTK_WIDGET (grid);
}

static GtkWidget *
make_table (Table *table, const char *name, const char *const *headings, const char *help)
{
  GtkGrid *grid =
      g_object_new (GTK_TYPE_GRID, "name", name, "column-spacing", 6, "tooltip-text", help, NULL);

  for (; headings[table->n_columns] != NULL; table->n_columns++)
    {
      const guint i = table->n_columns;
      GtkWidget *heading = make_label (headings[i], i > 0, "caption");

      gtk_widget_add_css_class (heading, "dim-label");
      table->labels[i] = GTK_LABEL (make_label ("", i > 0, "caption"));
      gtk_widget_remove_css_class (GTK_WIDGET (table->labels[i]), "dim-label");
      gtk_grid_attach (grid, heading, i, 0, 1, 1);
      gtk_grid_attach (grid, GTK_WIDGET (table->labels[i]), i, 1, 1, 1);
    }
  return table->box = GTK_WIDGET (grid);
}

static void
qd_link_panel_init (QdLinkPanel *self)
{
  GtkBox *tables = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 6));

  gtk_box_append (
      tables,
      make_table (
          &self->channels, "channels",
          (const char *[]){ _ ("VC"), _ ("Frames"), _ ("Gaps"), _ ("Failed"), _ ("Fixed"), NULL },
          _ ("For each virtual channel so far: good frames, breaks in their count, frames that failed the CRC or Reed-Solomon, and frames that it corrected")));
  gtk_box_append (
      tables,
      make_table (
          &self->apids, "apids",
          (const char *[]){ "APID", _ ("Packets"), _ ("Rate"), _ ("Jumps"), NULL },
          _ ("For each APID so far: packets, their rate or their share, and breaks in their count")));
  self->scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", pad (GTK_WIDGET (tables)),
                                 "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
  gtk_box_append (GTK_BOX (self), pad (make_counts (self)));
  gtk_box_append (GTK_BOX (self), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (GTK_BOX (self), self->scroller);
}
