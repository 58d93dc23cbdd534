#include "qd-telemetry-widgets.h"

/* More APIDs than this scroll. */
#define MAX_FIXED_APIDS 4
#define SCROLLED_HEIGHT 104

enum
{
  FRAMES,
  PACKETS,
  REJECTED,
  MISSING,
  CORRECTED,
  JUMPS,
  N_COUNTS
};

enum
{
  APID_NAME,
  APID_PACKETS,
  APID_RATE,
  N_APID_COLUMNS
};

struct _QdLinkPanel
{
  GtkBox parent_instance;

  QdPlayer *player;
  GtkWidget *apid_scroller;
  GtkLabel *counts[N_COUNTS];
  GtkLabel *apid_columns[N_APID_COLUMNS]; /* a line for each APID */
};

G_DEFINE_FINAL_TYPE (QdLinkPanel, qd_link_panel, GTK_TYPE_BOX)

static void
show_counts (QdLinkPanel *self, const QdLinkCounts *counts, guint64 n_played)
{
  const gboolean has_frames =
      qd_player_get_pass (self->player)->capture->link.input != QD_INPUT_PACKETS;
  const guint64 values[N_COUNTS] = {
    [FRAMES] = counts->frames_read,
    [PACKETS] = n_played,
    [REJECTED] = qd_link_counts_get_rejected (counts),
    [MISSING] = counts->missing_frames,
    [CORRECTED] = counts->rs_corrected_frames,
    [JUMPS] = counts->sequence_jumps,
  };

  for (int i = 0; i < N_COUNTS; i++)
    {
      qd_label_update (self->counts[i], has_frames || i == PACKETS || i == JUMPS
                                            ? qd_label_count (values[i]).text
                                            : "–");
      qd_widget_set_css_class (self->counts[i], "warning",
                               values[i] > 0 && (i == REJECTED || i == MISSING || i == JUMPS));
    }
}

/* Without spacecraft time, a rate can only be a share of all packets. */
static void
append_rate (GString *text, const QdPass *pass, guint64 n_packets, double elapsed)
{
  if (pass->time_base == QD_TIME_PACKETS)
    g_string_append_printf (text, _ ("%.1f%%"), 100 * n_packets / (floor (elapsed) + 1));
  else if (n_packets >= elapsed / 10)
    g_string_append_printf (text, _ ("%.2f/s"), elapsed > 0 ? n_packets / elapsed : 0);
  else
    g_string_append_printf (text, _ ("%.1f/h"), 3600 * n_packets / elapsed);
}

/* Returns the packets of all APIDs. */
static guint64
show_apids (QdLinkPanel *self, double position)
{
  const QdPass *pass = qd_player_get_pass (self->player);
  GString *columns[N_APID_COLUMNS];
  guint64 total = 0;

  for (int i = 0; i < N_APID_COLUMNS; i++)
    columns[i] = g_string_new (NULL);

  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (pass->apids[apid].packets > 0)
      {
        const guint64 n_packets =
            qd_replay_count_packets (qd_player_get_replay (self->player), apid).packets;

        for (int i = 0; i < N_APID_COLUMNS && columns[i]->len > 0; i++)
          g_string_append_c (columns[i], '\n');
        g_string_append_printf (columns[APID_NAME], "APID %u", apid);
        g_string_append (columns[APID_PACKETS], qd_label_count (n_packets).text);
        append_rate (columns[APID_RATE], pass, n_packets, position - pass->start);
        total += n_packets;
      }

  for (int i = 0; i < N_APID_COLUMNS; i++)
    {
      qd_label_update (self->apid_columns[i], columns[i]->str);
      g_string_free (columns[i], TRUE);
    }
  return total;
}

static void
refresh (QdLinkPanel *self)
{
  const QdReplayStatus status = qd_replay_get_status (qd_player_get_replay (self->player));

  show_counts (self, &status.counts, show_apids (self, status.position));
}

static void
on_pass_changed (QdLinkPanel *self)
{
  const QdPass *pass = qd_player_get_pass (self->player);
  guint n_apids = 0;

  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    n_apids += pass->apids[apid].packets > 0;
  g_object_set (self->apid_scroller, "vscrollbar-policy",
                n_apids > MAX_FIXED_APIDS ? GTK_POLICY_AUTOMATIC : GTK_POLICY_NEVER,
                "height-request", n_apids > MAX_FIXED_APIDS ? SCROLLED_HEIGHT : -1, NULL);
}

GtkWidget *
qd_link_panel_new (QdPlayer *player)
{
  QdLinkPanel *self =
      g_object_new (QD_TYPE_LINK_PANEL, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->player = player;
  g_signal_connect_object (player, "pass-changed", G_CALLBACK (on_pass_changed), self,
                           G_CONNECT_SWAPPED);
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
      gtk_grid_attach (grid, GTK_WIDGET (cell), i % 2, i / 2, 1, 1);
    }
  return GTK_WIDGET (grid);
}

static void
qd_link_panel_init (QdLinkPanel *self)
{
  GtkWidget *apids =
      g_object_new (GTK_TYPE_BOX, "homogeneous", TRUE, "valign", GTK_ALIGN_START, "tooltip-text",
                    _ ("Packets of each APID so far, and their rate or their share"), NULL);

  for (int i = 0; i < N_APID_COLUMNS; i++)
    {
      self->apid_columns[i] = GTK_LABEL (make_label ("", i != APID_NAME, "caption"));
      gtk_box_append (GTK_BOX (apids), GTK_WIDGET (self->apid_columns[i]));
    }

  gtk_box_append (GTK_BOX (self), pad (make_counts (self)));
  gtk_box_append (GTK_BOX (self), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  self->apid_scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", pad (apids),
                                      "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
  gtk_box_append (GTK_BOX (self), self->apid_scroller);
}
