/* XTCE calibrators and algorithms. */

#include "qd-xtce-private.h"

#define MAX_EXPONENT 31

static QdCurve
read_polynomial (QdXtce *xtce, xmlNode *node)
{
  double coefficients[MAX_EXPONENT + 1] = { 0 };
  int degree = 0;

  qd_xtce_refuse_other_children (xtce, node, "Term");
  QD_FOR_EACH_CHILD (term, node)
    if (qd_xtce_is (term, "Term"))
      {
        const int exponent = qd_xtce_integer (
            xtce, term, qd_xtce_attribute (term, "exponent", NULL), 0, MAX_EXPONENT);

        coefficients[exponent] += (double) qd_xtce_number (xtce, term, "coefficient", NULL);
        degree = MAX (degree, exponent);
      }

  return qd_dictionary_add_numbers (xtce->dictionary, QD_CURVE_POLYNOMIAL, coefficients,
                                    degree + 1);
}

static QdCurve
read_spline (QdXtce *xtce, xmlNode *node)
{
  const int order = qd_xtce_integer (xtce, node, qd_xtce_attribute (node, "order", "1"), 0, 1);
  g_autofree double *points = g_new (double, 2 * xmlChildElementCount (node));
  const char *problem;
  QdCurve curve;
  guint n = 0;

  qd_xtce_refuse_other_children (xtce, node, "SplinePoint");
  QD_FOR_EACH_CHILD (point, node)
    if (qd_xtce_is (point, "SplinePoint"))
      {
        points[n++] = qd_xtce_number (xtce, point, "raw", NULL);
        points[n++] = qd_xtce_number (xtce, point, "calibrated", NULL);
      }
  if ((problem = qd_spline_sort (points, n)) != NULL)
    qd_xtce_refuse (xtce, node, "%s", problem);
  curve = qd_dictionary_add_numbers (xtce->dictionary, order == 0 ? QD_CURVE_STEPS : QD_CURVE_LINES,
                                     points, n);
  curve.extrapolates = qd_xtce_flag (node, "extrapolate", FALSE);
  return curve;
}

static QdFormulaStep
read_step (QdXtce *xtce, xmlNode *node)
{
  QdFormulaStep step = { .is_raw_value = qd_xtce_is (node, "ThisParameterOperand") };

  if (qd_xtce_is (node, "ValueOperand"))
    step.value = qd_xtce_parse_number (xtce, node, qd_xtce_text (xtce, node));
  else if (qd_xtce_is (node, "ParameterInstanceRefOperand"))
    {
      step.parameter = qd_xtce_reference_parameter (xtce, node);
      step.uses_raw = !qd_xtce_flag (node, "useCalibratedValue", TRUE);
    }
  else if (qd_xtce_is (node, "Operator")
           && (step.operation = qd_operator_find (qd_xtce_text (xtce, node))) == NULL)
    qd_xtce_refuse (xtce, node, _ ("The operator “%s” is not supported."),
                    qd_xtce_text (xtce, node));
  return step;
}

static QdCurve
read_math (QdXtce *xtce, xmlNode *node, const QdParameterType *type)
{
  static const char steps[] =
      "ValueOperand ThisParameterOperand ParameterInstanceRefOperand Operator";
  g_autofree char *known = g_strconcat (steps, " TriggerSet", NULL);
  g_autoptr (GArray) formula = qd_formula_new ();
  const char *problem;

  qd_xtce_refuse_other_children (xtce, node, known);
  QD_FOR_EACH_CHILD (child, node)
    if (qd_xtce_is (child, steps))
      g_array_append_vals (formula, (QdFormulaStep[]){ read_step (xtce, child) }, 1);
  if ((problem = qd_formula_find_problem (formula)) != NULL)
    qd_xtce_refuse (xtce, node, "%s: %s", (const char *) node->name, problem);
  return xtce->problem == NULL ? qd_dictionary_add_formula (xtce->dictionary, formula, type)
                               : (QdCurve){ 0 };
}

static QdCurve
read_calibrator (QdXtce *xtce, xmlNode *node, const QdParameterType *type)
{
  static const char kinds[] = "PolynomialCalibrator SplineCalibrator MathOperationCalibrator";
  xmlNode *child = qd_xtce_child (node, kinds);

  qd_xtce_refuse_other_children (xtce, node, kinds);
  if (child == NULL)
    return (QdCurve){ 0 };
  if (qd_xtce_is (child, "MathOperationCalibrator"))
    return read_math (xtce, child, type);
  return qd_xtce_is (child, "SplineCalibrator") ? read_spline (xtce, child)
                                                : read_polynomial (xtce, child);
}

void
qd_xtce_read_calibrators (QdXtce *xtce, xmlNode *encoding, QdParameterType *type)
{
  xmlNode *list = qd_xtce_child (encoding, "ContextCalibratorList");

  type->curve = read_calibrator (xtce, qd_xtce_child (encoding, "DefaultCalibrator"), type);
  type->contexts =
      qd_dictionary_make (xtce->dictionary, QdContextCurve, xmlChildElementCount (list));
  QD_FOR_EACH_CHILD (context, list)
    type->contexts[type->n_contexts++] =
        (QdContextCurve){ qd_xtce_read_criteria (xtce, qd_xtce_child (context, "ContextMatch")),
                          read_calibrator (xtce, qd_xtce_child (context, "Calibrator"), type) };

  if (type->kind != QD_KIND_NUMBER
      && (type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0
          || type->encoding >= QD_ENCODING_IEEE_754))
    qd_xtce_refuse (xtce, encoding, _ ("States need an integer encoding with no calibrator."));

  /* Every raw value but 0 is true. */
  if (type->kind == QD_KIND_FLAG && type->bits > 1 && xtce->problem == NULL)
    {
      type->encoding = QD_ENCODING_UNSIGNED;
      type->curve =
          qd_dictionary_add_numbers (xtce->dictionary, QD_CURVE_STEPS, (double[]){ 0, 0, 1, 1 }, 4);
      type->curve.extrapolates = TRUE;
    }
}

/* Without triggers of its own, an algorithm follows its inputs. */
static void
read_triggers (QdXtce *xtce, xmlNode *operation, QdAlgorithm *algorithm)
{
  xmlNode *set = qd_xtce_child (operation, "TriggerSet");
  xmlNode *list = qd_xtce_child (set, "OnParameterUpdateTrigger") != NULL ? set : operation;

  algorithm->triggers =
      qd_dictionary_make (xtce->dictionary, const QdParameter *, xmlChildElementCount (list));
  QD_FOR_EACH_CHILD (child, list)
    if (qd_xtce_is (child, "OnParameterUpdateTrigger ParameterInstanceRefOperand"))
      algorithm->triggers[algorithm->n_triggers++] = qd_xtce_find_parameter (xtce, child);
}

void
qd_xtce_read_algorithm (QdXtce *xtce, xmlNode *node)
{
  /* A formula on so wide a value is never turned into a table. */
  static const QdParameterType real = { .encoding = QD_ENCODING_IEEE_754, .bits = 64 };
  xmlNode *operation = qd_xtce_child (node, "MathOperation");
  QdParameter *output = qd_xtce_look_up (xtce->parameters, node,
                                         qd_xtce_attribute (operation, "outputParameterRef", ""));
  QdAlgorithm algorithm = { output };

  if (output == NULL || !qd_parameter_type_is_numeric (output->type)
      || (output->type->problem != NULL && !output->type->lacks_encoding)
      || qd_xtce_child (operation, "ThisParameterOperand") != NULL)
    {
      qd_xtce_ignore (xtce, node);
      return;
    }
  algorithm.formula = read_math (xtce, operation, &real);
  read_triggers (xtce, operation, &algorithm);
  if (g_steal_pointer (&xtce->problem) != NULL)
    return;
  output->is_sent = TRUE;
  g_array_append_val (xtce->dictionary->algorithms, algorithm);
}
