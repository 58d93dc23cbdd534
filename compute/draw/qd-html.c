#include "qd-html.h"

#include "qd-alloc.h"
#include "qd-file.h"

#define MAX_DEPTH 8

static const char style[] =
    "html{color-scheme:only light;background:#fff}\n"
    "body{font:15px/1.5 Cantarell,system-ui,sans-serif;color:#24262b;max-width:1040px;margin:3em auto;padding:0 1.5em;overflow-wrap:break-word}\n"
    "h1{font-size:2em;line-height:1.2;margin:0 0 .2em}\n"
    "h2{font-size:1.25em;margin:2.2em 0 .7em;padding-bottom:.25em;border-bottom:2px solid #24262b}\n"
    "h3{font-size:1em;margin:1.5em 0 .4em}h2,h3{break-after:avoid}\n"
    "p,li{margin:.4em 0}ul{padding-left:1.2em}.aside{color:#666a73}\n"
    "img{display:block;max-width:100%;height:auto;margin:.8em auto}figure{margin:0}figcaption{color:#666a73;text-align:center}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;margin:.8em 0}\n"
    "th,td{padding:.25em 0 .25em 1.6em;text-align:left;border-bottom:1px solid #e3e5e8}\n"
    "th{color:#666a73;font-weight:600}tr :first-child{padding-left:0}.r{text-align:right}\n"
    ".row{display:grid;grid-template-columns:1fr 1fr;gap:0 3em;align-items:start}.row table{width:100%}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.8em;margin:1em 0}dl div,.command{background:#f3f5f8;border-radius:8px;padding:.8em 1.1em}\n"
    "dl div{flex:auto}dt{color:#666a73}dd{margin:0;font-size:1.6em;font-weight:700}\n"
    "code{display:inline-block;max-width:100%;margin-right:.3em;white-space:pre-wrap}\n"
    "img,figure,tr,dl,.command,.row{break-inside:avoid}\n"
    "@media screen and (max-width:640px){.row{display:block}}\n"
    "@media print{body{font-size:9.5pt;margin:0;padding:0;print-color-adjust:exact}img{max-height:11.5cm;object-fit:contain}}\n";

struct _QdHtml
{
  GString *text;
  const char *open[MAX_DEPTH];
  guint depth;
  const char *alignments; /* of the latest table */
};

static void
append_text (QdHtml *html, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  g_autofree char *escaped = g_markup_escape_text (valid, -1);

  g_string_append (html->text, escaped);
}

void
qd_html_begin (QdHtml *html, const char *element)
{
  g_return_if_fail (html->depth < MAX_DEPTH);

  html->open[html->depth++] = element;
  g_string_append_printf (html->text, "<%s>", element);
}

void
qd_html_end (QdHtml *html)
{
  const char *element = html->open[--html->depth];

  g_string_append_printf (html->text, "</%.*s>\n", (int) strcspn (element, " "), element);
}

void
qd_html_add (QdHtml *html, const char *element, const char *text)
{
  qd_html_begin (html, element);
  append_text (html, text);
  qd_html_end (html);
}

void
qd_html_add_printf (QdHtml *html, const char *element, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  qd_html_add (html, element, text);
}

QdHtml *
qd_html_new (const char *title)
{
  QdHtml *html = g_new0 (QdHtml, 1);

  html->text = g_string_new ("<!DOCTYPE html>\n");
  qd_html_begin (html, "html");
  g_string_append_printf (
      html->text,
      "<head><meta charset=\"utf-8\"/><meta name=\"viewport\" content=\"width=device-width\"/>\n<style>\n%s</style>",
      style);
  qd_html_add (html, "title", title);
  g_string_append (html->text, "</head>");
  qd_html_begin (html, "body");
  qd_html_add (html, "h1", title);
  return html;
}

void
qd_html_free (QdHtml *html)
{
  g_string_free (html->text, TRUE);
  g_free (html);
}

gboolean
qd_html_write (QdHtml *html, const char *path, GError **error)
{
  while (html->depth > 0)
    qd_html_end (html);
  return qd_file_write (path, html->text->str, html->text->len, error);
}

gsize
qd_html_get_size (const QdHtml *html)
{
  return html->text->len;
}

static void
add_cells (QdHtml *html, const char *left, const char *right, const char *const *cells)
{
  qd_html_begin (html, "tr");
  for (guint i = 0; html->alignments[i] != '\0'; i++)
    qd_html_add (html, html->alignments[i] == 'r' ? right : left, cells[i]);
  qd_html_end (html);
}

void
qd_html_begin_table (QdHtml *html, const char *alignments, const char *const *headings)
{
  qd_html_begin (html, "table");
  html->alignments = alignments;
  if (headings != NULL)
    add_cells (html, "th", "th class=\"r\"", headings);
}

void
qd_html_add_cells (QdHtml *html, const char *const *cells)
{
  add_cells (html, "td", "td class=\"r\"", cells);
}

gboolean
qd_html_add_figure (QdHtml *html,
                    const char *description,
                    QdSize size,
                    double scale,
                    QdDrawFunc draw,
                    gpointer data,
                    QdJob *job,
                    GError **error)
{
  g_autoptr (GByteArray) png = qd_figure_encode_png (size, scale, draw, data, job, error);
  g_autofree char *encoded = NULL;

  /* The text doubles as it grows. */
  if (png == NULL || !qd_check_room (2 * html->text->len + 4 * (gsize) png->len, error))
    return FALSE;

  encoded = g_base64_encode (png->data, png->len);
  g_string_append_printf (html->text, "<img width=\"%d\" height=\"%d\" alt=\"", size.width,
                          size.height);
  append_text (html, description);
  g_string_append (html->text, "\" src=\"data:image/png;base64,");
  g_string_append (html->text, encoded);
  g_string_append (html->text, "\"/>\n");
  return TRUE;
}
