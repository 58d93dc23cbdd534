#include "qd-layout.h"

QdLayout *
qd_layout_new (guint apid, QdWithholding withheld)
{
  QdLayout *layout = g_atomic_rc_box_new0 (QdLayout);

  layout->id = qd_stamp_new ();
  layout->apid = apid;
  layout->withheld = withheld;
  layout->fields = g_array_new (FALSE, FALSE, sizeof (QdPacketField));
  layout->ops = g_array_new (FALSE, FALSE, sizeof (QdColumnOp));
  layout->formulas = g_array_new (FALSE, FALSE, sizeof (QdColumnFormula));
  layout->inputs = g_array_new (FALSE, FALSE, sizeof (QdLayoutInput));
  layout->fields_by_parameter = g_hash_table_new (NULL, NULL);
  return layout;
}

static void
layout_clear (gpointer data)
{
  QdLayout *layout = data;

  g_array_unref (layout->fields);
  g_array_unref (layout->ops);
  g_array_unref (layout->formulas);
  g_array_unref (layout->inputs);
  g_hash_table_unref (layout->fields_by_parameter);
}

void
qd_layout_unref (QdLayout *layout)
{
  g_atomic_rc_box_release_full (layout, layout_clear);
}

void
qd_layout_apply_formulas (const QdLayout *layout, guint64 *values, gsize n_packets)
{
  for (guint i = 0; i < layout->formulas->len; i++)
    {
      const QdColumnFormula *step = &g_array_index (layout->formulas, QdColumnFormula, i);
      const guint n_operands = qd_formula_count_operands (step->formula);
      guint64 *column = values + step->column * n_packets;
      double operands[QD_MAX_OPERANDS];

      for (gsize row = 0; row < n_packets; row++)
        {
          for (guint k = 0; k < n_operands; k++)
            operands[k] = step->operands[k] < 0
                              ? NAN
                              : qd_layout_read_number (layout, step->operands[k],
                                                       values[step->operands[k] * n_packets + row]);
          column[row] = qd_value_from_double (
              qd_formula_evaluate (step->formula, qd_bits_to_double (column[row]), operands));
        }
    }
}
