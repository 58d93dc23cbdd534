#include "qd-formula.h"

#include "qd-text.h"

#define MAX_STACK 64
#define MAX_NESTING 48
#define MAX_STEPS 1000

typedef enum
{
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  LESS,
  AT_MOST,
  MORE,
  AT_LEAST,
  EQUAL,
  UNEQUAL,
  BOTH,
  EITHER,
  BIT_AND,
  BIT_OR,
  BIT_XOR,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  POWER_OF_LAST,
  NEGATE,
  INVERT,
  NOT,
  CHOOSE,
  SWAP,
  DUPLICATE,
  DROP,
  OVER,
  CALL
} Code;

struct _QdOperator
{
  const char *names;
  guint n_taken, n_left; /* values on the stack */
  Code code;
  double (*of_one) (double);
  double (*of_two) (double, double);
};

static double
factorial (double x)
{
  return tgamma (x + 1);
}

static const QdOperator operators[] = {
  { "+", 2, 1, ADD },
  { "-", 2, 1, SUBTRACT },
  { "*", 2, 1, MULTIPLY },
  { "/", 2, 1, DIVIDE },
  { "< .lt.", 2, 1, LESS },
  { "<= .le.", 2, 1, AT_MOST },
  { "> .gt.", 2, 1, MORE },
  { ">= .ge.", 2, 1, AT_LEAST },
  { "== .eq.", 2, 1, EQUAL },
  { "!= .ne.", 2, 1, UNEQUAL },
  { "&& .and.", 2, 1, BOTH },
  { "|| .or.", 2, 1, EITHER },
  { "&", 2, 1, BIT_AND },
  { "|", 2, 1, BIT_OR },
  { "xor", 2, 1, BIT_XOR },
  { "<<", 2, 1, SHIFT_LEFT },
  { ">>", 2, 1, SHIFT_RIGHT },
  { "y^x", 2, 1, POWER_OF_LAST },
  { "neg", 1, 1, NEGATE },
  { "1/x", 1, 1, INVERT },
  { "!", 1, 1, NOT },
  { "if iif", 3, 1, CHOOSE },
  { "swap", 2, 2, SWAP },
  { "dup", 1, 2, DUPLICATE },
  { "drop", 1, 0, DROP },
  { "over", 2, 3, OVER },
  { "^ ** pow", 2, 1, CALL, NULL, pow },
  { "%", 2, 1, CALL, NULL, fmod },
  { "atan2", 2, 1, CALL, NULL, atan2 },
  { "min", 2, 1, CALL, NULL, fmin },
  { "max", 2, 1, CALL, NULL, fmax },
  { "ln", 1, 1, CALL, log },
  { "log log10", 1, 1, CALL, log10 },
  { "e^x exp", 1, 1, CALL, exp },
  { "sqrt", 1, 1, CALL, sqrt },
  { "abs", 1, 1, CALL, fabs },
  { "int", 1, 1, CALL, trunc },
  { "x!", 1, 1, CALL, factorial },
  { "sin", 1, 1, CALL, sin },
  { "cos", 1, 1, CALL, cos },
  { "tan", 1, 1, CALL, tan },
  { "asin", 1, 1, CALL, asin },
  { "acos", 1, 1, CALL, acos },
  { "atan", 1, 1, CALL, atan },
  { "sinh", 1, 1, CALL, sinh },
  { "cosh", 1, 1, CALL, cosh },
  { "tanh", 1, 1, CALL, tanh },
  { "asinh", 1, 1, CALL, asinh },
  { "acosh", 1, 1, CALL, acosh },
  { "atanh", 1, 1, CALL, atanh },
};

QdFormula *
qd_formula_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (QdFormulaStep));
}

const QdOperator *
qd_operator_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (qd_text_is_one_of (name, operators[i].names))
      return &operators[i];
  return NULL;
}

static const char *
describe_limits (void)
{
  return _ ("A formula can have at most 1000 terms, 48 levels and 16 other parameters.");
}

const char *
qd_formula_find_problem (const QdFormula *formula)
{
  int height = 0;

  if (formula->len > MAX_STEPS || qd_formula_count_operands (formula) > QD_MAX_OPERANDS)
    return describe_limits ();
  for (guint i = 0; i < formula->len && height >= 0; i++)
    {
      const QdOperator *operation = g_array_index (formula, QdFormulaStep, i).operation;

      height -= operation != NULL ? (int) operation->n_taken : 0;
      if (height >= 0 && (height += operation != NULL ? (int) operation->n_left : 1) >= MAX_STACK)
        return describe_limits ();
    }
  return height == 1 ? NULL : _ ("The operands and operators do not give one value.");
}

guint
qd_formula_count_operands (const QdFormula *formula)
{
  guint count = 0;

  for (guint i = 0; i < formula->len; i++)
    count += g_array_index (formula, QdFormulaStep, i).parameter != NULL;
  return count;
}

static double
combine_bits (Code code, double x, double y)
{
  if (!(fabs (x) < 0x1p63 && fabs (y) < 0x1p63))
    return NAN;
  return code == BIT_AND  ? (gint64) x & (gint64) y
         : code == BIT_OR ? (gint64) x | (gint64) y
                          : (gint64) x ^ (gint64) y;
}

/* Returns what takes the place of the first of the values @v, and writes any others. */
static double
apply (const QdOperator *operation, double *v)
{
  const double first = v[0];

  switch (operation->code)
    {
    /* clang-format off */
    case ADD: return v[0] + v[1];
    case SUBTRACT: return v[0] - v[1];
    case MULTIPLY: return v[0] * v[1];
    case DIVIDE: return v[0] / v[1];
    case LESS: return v[0] < v[1];
    case AT_MOST: return v[0] <= v[1];
    case MORE: return v[0] > v[1];
    case AT_LEAST: return v[0] >= v[1];
    case EQUAL: return v[0] == v[1];
    case UNEQUAL: return v[0] != v[1];
    case BOTH: return v[0] != 0 && v[1] != 0;
    case EITHER: return v[0] != 0 || v[1] != 0;
    case BIT_AND: case BIT_OR: case BIT_XOR: return combine_bits (operation->code, v[0], v[1]);
    case SHIFT_LEFT: return trunc (v[0]) * exp2 (v[1]);
    case SHIFT_RIGHT: return floor (trunc (v[0]) / exp2 (v[1]));
    case POWER_OF_LAST: return pow (v[1], v[0]);
    case NEGATE: return -v[0];
    case INVERT: return 1 / v[0];
    case NOT: return v[0] == 0;
    case CHOOSE: return v[0] != 0 ? v[1] : v[2];
    case SWAP: v[0] = v[1]; v[1] = first; return v[0];
    case DUPLICATE: return v[1] = first;
    case OVER: return v[2] = first;
    case DROP: return first;
    /* clang-format on */
    default:
      return operation->of_one != NULL ? operation->of_one (v[0]) : operation->of_two (v[0], v[1]);
    }
}

double
qd_formula_evaluate (const QdFormula *formula, double raw, const double *operands)
{
  double stack[MAX_STACK] = { 0 }, *top = stack;

  for (guint i = 0; i < formula->len; i++)
    {
      const QdFormulaStep *step = &g_array_index (formula, QdFormulaStep, i);

      if (step->operation != NULL)
        {
          top -= step->operation->n_taken;
          *top = apply (step->operation, top);
          top += step->operation->n_left;
        }
      else if (step->parameter != NULL)
        *top++ = operands != NULL ? *operands++ : NAN;
      else
        *top++ = step->is_raw_value ? raw : step->value;
    }
  return isfinite (stack[0]) ? stack[0] : NAN;
}

char *
qd_formula_to_key (const QdFormula *formula)
{
  GString *key = g_string_new (NULL);

  for (guint i = 0; i < formula->len; i++)
    {
      const QdFormulaStep *step = &g_array_index (formula, QdFormulaStep, i);

      g_string_append_printf (key, "%a %d %p %d %p;", step->value, step->is_raw_value,
                              (gconstpointer) step->parameter, step->uses_raw,
                              (gconstpointer) step->operation);
    }
  return g_string_free (key, FALSE);
}

typedef struct
{
  const char *next;
  QdFormula *formula;
  guint depth;
  const char *problem; /* other than its syntax */
} Parser;

/* From the loosest binding to the tightest; in each, longer signs first. */
static const char *const infix_levels[][9] = {
  { "||", ".or." },
  { "&&", ".and." },
  { "<=", ">=", "==", "!=", "<", ">" },
  { ".lt.", ".le.", ".gt.", ".ge.", ".eq.", ".ne." },
  { "+", "-" },
  { "*", "/", "%" },
};

static gboolean
take (Parser *parser, const char *sign)
{
  parser->next += strspn (parser->next, " \t\n");
  if (g_ascii_strncasecmp (parser->next, sign, strlen (sign)) != 0)
    return FALSE;
  parser->next += strlen (sign);
  return TRUE;
}

static gboolean
add_step (Parser *parser, QdFormulaStep step)
{
  g_array_append_val (parser->formula, step);
  return TRUE;
}

static gboolean
add_operator (Parser *parser, const char *name)
{
  return add_step (parser, (QdFormulaStep){ .operation = qd_operator_find (name) });
}

static gboolean parse_level (Parser *parser, guint level);

static gboolean
parse_name (Parser *parser)
{
  const gsize length = strspn (parser->next, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
  g_autofree char *name = g_strndup (parser->next, length);
  const QdOperator *function = length > 0 ? qd_operator_find (name) : NULL;

  if (qd_text_is_one_of (name, "x raw"))
    return take (parser, name) && add_step (parser, (QdFormulaStep){ .is_raw_value = TRUE });
  if (function == NULL || function->n_left != 1 || !take (parser, name))
    return FALSE;
  for (guint i = 0; i < function->n_taken; i++)
    if (!take (parser, i == 0 ? "(" : ",") || !parse_level (parser, 0))
      return FALSE;
  return take (parser, ")") && add_operator (parser, name);
}

static gboolean
parse_atom (Parser *parser)
{
  char *end;
  double value;

  if (take (parser, "("))
    return parse_level (parser, 0) && take (parser, ")");
  if (!g_ascii_isdigit (*parser->next) && *parser->next != '.')
    return parse_name (parser);
  value = g_ascii_strtod (parser->next, &end);
  if (end == parser->next)
    return FALSE;
  /* The point in "4.and." is the operator's. */
  parser->next = end - (end[-1] == '.' && g_ascii_isalpha (*end));
  return add_step (parser, (QdFormulaStep){ value });
}

/* A power binds tighter than a sign, and from the right. */
static gboolean
parse_signed (Parser *parser)
{
  gboolean ok;

  if (parser->depth++ > MAX_NESTING || parser->formula->len > MAX_STEPS)
    {
      parser->problem = describe_limits ();
      return FALSE;
    }
  if (take (parser, "-"))
    ok = parse_signed (parser) && add_operator (parser, "neg");
  else if (take (parser, "+"))
    ok = parse_signed (parser);
  else
    ok = parse_atom (parser)
         && (!(take (parser, "^") || take (parser, "**"))
             || (parse_signed (parser) && add_operator (parser, "^")));
  parser->depth--;
  return ok;
}

static gboolean
parse_level (Parser *parser, guint level)
{
  if (level == G_N_ELEMENTS (infix_levels))
    return parse_signed (parser);
  if (!parse_level (parser, level + 1))
    return FALSE;
  for (const char *const *sign = infix_levels[level]; *sign != NULL;)
    if (!take (parser, *sign))
      sign++;
    else if (parse_level (parser, level + 1) && add_operator (parser, *sign))
      sign = infix_levels[level];
    else
      return FALSE;
  return TRUE;
}

QdFormula *
qd_formula_parse (const char *text, GError **error)
{
  g_autoptr (GArray) formula = qd_formula_new ();
  Parser parser = { text, formula };

  if (parse_level (&parser, 0) && take (&parser, "") && *parser.next == '\0'
      && (parser.problem = qd_formula_find_problem (formula)) == NULL)
    return g_steal_pointer (&formula);
  if (parser.problem != NULL)
    return qd_fail_null (error, QD_ERROR_INPUT, "%s", parser.problem);
  if (*parser.next == '\0')
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("The formula “%s” is not complete."), text);
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("The formula cannot be read from “%s” on."),
                       parser.next);
}

char *
qd_thermistor_to_formula (const double *numbers)
{
  char texts[5][G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *ln = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    g_ascii_dtostr (texts[i], sizeof texts[i], numbers[i]);
  ln = g_strdup_printf ("ln (%s * x / (%s - x))", texts[0], texts[4]);
  /* The last term leaves no value at the ends of the scale: an open or a shorted sensor. */
  return g_strdup_printf ("1 / (%s + %s * %s + %s * %s ^ 3) - 273.15 + 0 * %s", texts[1], texts[2],
                          ln, texts[3], ln, ln);
}
