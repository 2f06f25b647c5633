"""A formula, and the design that it makes of some columns. It means what it would in R."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from topicdrift.analysis.studies.regression import Design
from topicdrift.corpus.stored.kept_types import MISSING, first_non_number
from topicdrift.runtime.errors import TopicdriftError
from topicdrift.runtime.extras import importing
from topicdrift.runtime.progress import notice

with importing("formulaic", "effect", "Reading a formula"):
    import pandas as pd
    from formulaic import FactorValues, Formula, SimpleFormula
    from formulaic.errors import DataMismatchWarning
    from formulaic.parser import DefaultFormulaParser
    from formulaic.parser.types import Factor, Term

    from topicdrift.analysis.studies.expressions import MOST_TERMS, evaluated, names_in

_EXAMPLE = "'group + bs(time, df=4)'"
_MOST_PRODUCTS = 50_000  # that the parser may form before it drops the repeats


def parse(text: object) -> SimpleFormula:
    """Read a right-hand side. Nothing is evaluated yet."""
    if not isinstance(text, str) or not text.strip(" ~"):
        raise TopicdriftError(f"formula must be text such as {_EXAMPLE}, not {text!r:.60}.")
    try:
        _checked_size(DefaultFormulaParser().get_ast(text))
        formula = Formula(text)
    except TopicdriftError:
        raise
    except Exception as error:  # Its parser also lets SyntaxError and KeyError through.
        hint = " A comparison goes inside I()." if re.search("[<>=]", text) else ""
        raise TopicdriftError(
            f"The formula {text!r} cannot be read: {_cause(error)}{hint}"
        ) from None
    if hasattr(formula, "lhs"):
        raise TopicdriftError(
            "The formula has a left-hand side, but the outcome is always each topic's share. Give "
            "only the right-hand side, and choose topics with topics (--topics)."
        )
    if not isinstance(formula, SimpleFormula):
        raise TopicdriftError(
            "A formula with | is not supported. For documents that belong together, use cluster "
            "(--cluster)."
        )
    if not len(formula):
        raise TopicdriftError(f"The formula {text!r} has no terms.")
    return formula


def _checked_size(node: Any, summand: bool = True) -> int:
    """Bound the terms under a node of the syntax tree, and refuse what was meant as arithmetic."""
    if not hasattr(node, "operator"):
        if node.kind.value == "value" and not (summand and node.token == "1"):
            raise _arithmetic(node.token)
        return 1
    symbol = node.operator.symbol
    if symbol in ("**", "^"):
        base, power = _checked_size(node.args[0], False), str(node.args[1])
        if base == 1 or not power.isdigit():
            raise _arithmetic(symbol)
        size: int = base ** min(int(power), 64)
    else:
        sizes = [_checked_size(part, summand and symbol in "+-~|") for part in node.args]
        size = sum(sizes) + prod(sizes) * (symbol in "*:")
    if size > _MOST_PRODUCTS:
        raise TopicdriftError(f"The formula makes over {MOST_TERMS:,} terms, the limit.")
    if symbol == "-":
        *kept, dropped = (set(part.to_terms()) for part in node.args)
        if dropped - set().union(*kept) - {Term([Factor("1", eval_method="literal")])}:
            raise _arithmetic("subtraction")
    return size


def _arithmetic(what: str) -> TopicdriftError:
    return TopicdriftError(
        f"In a formula, + - * / and ** combine terms, so its {what} is not taken as arithmetic. "
        "Put that inside I(), as in I(time - 2000) or I(age ** 2)."
    )


def needed_columns(formula: SimpleFormula, columns: Collection[str]) -> list[str]:
    """List the names that the formula takes for columns, whether or not they are in `columns`."""
    names = _expressions(formula, "lookup")
    for code in _expressions(formula, "python"):
        names += names_in(code, columns)
    return list(dict.fromkeys(names))


def build(formula: SimpleFormula, values: Mapping[str, pl.Series], n_rows: int) -> Design:
    """Evaluate the formula on all rows at once, as knots, means and levels depend on them all."""
    for name in _expressions(formula, "lookup"):
        _check_categories(name, values[name])
    frame = pd.DataFrame({name: _array(column) for name, column in values.items()}, range(n_rows))
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error", DataMismatchWarning)
            made, terms = _model_matrix(formula, frame)
    except (MemoryError, TopicdriftError):
        raise
    except DataMismatchWarning:
        raise TopicdriftError("The formula's levels= leaves out values that occur.") from None
    except Exception as error:
        raise TopicdriftError(f"The formula cannot be evaluated: {_cause(error)}") from None
    _refuse_skipped_levels(made.model_spec.encoder_state)
    if made.shape[0] != n_rows or made.dtype.kind not in "biuf":
        raise TopicdriftError("Each term must give one number or category for each document.")
    _check_count(len(terms))
    matrix = csr_matrix(made.__wrapped__, dtype=np.float64)
    if len(wrong := matrix.indices[~np.isfinite(matrix.data)]):
        raise TopicdriftError(
            f"The term {terms[wrong[0]]!r} is infinite or undefined for "
            f"{np.sum(wrong == wrong[0]):,} documents, as the logarithm of 0 would be."
        )
    return Design(matrix, terms)


def _model_matrix(formula: SimpleFormula, frame: pd.DataFrame) -> tuple[Any, list[str]]:
    """Evaluate the factors first, so that the terms can be counted before they are built."""
    factors = {name: frame[name] for name in _expressions(formula, "lookup")}
    factors |= {code: evaluated(code, frame) for code in _expressions(formula, "python")}
    flags = [
        name
        for name, values in factors.items()
        if getattr(values, "dtype", None) == np.bool_ and not isinstance(values, FactorValues)
    ]
    # As categories, so that flag:x has a slope for each value.
    factors |= {name: pd.Series(pd.Categorical(factors[name], [False, True])) for name in flags}
    named = [[one.expr for one in term.factors if one.expr in factors] for term in formula]
    _check_count(_n_columns(named, factors))
    looked_up = SimpleFormula(
        [
            Term([Factor(name, eval_method="lookup") for name in names]) if names else term
            for names, term in zip(named, formula, strict=True)
        ]
    )
    made = looked_up.get_model_matrix(frame[[]], factors, output="sparse", na_action="raise")
    terms = list(made.model_spec.column_names)
    for name in flags:
        terms = [term.replace(f"{name}[T.True]", name) for term in terms]
    return made, terms


def _n_columns(terms: Iterable[list[str]], factors: Mapping[str, Any]) -> int:
    """Count a design's columns: a term spans the contrasts of every subset of its categories."""
    widths, categorical = {}, set()
    for name, values in factors.items():
        plain = getattr(values, "__wrapped__", values)
        marked = isinstance(values, FactorValues) and values.__formulaic_metadata__.kind.value
        if isinstance(plain, dict):
            widths[name] = len(plain) - (values.__formulaic_metadata__.spans_intercept)
        elif marked == "categorical" or getattr(plain, "dtype", np.dtype(float)).kind in "OU":
            widths[name] = pd.Series(plain).nunique() - 1
            categorical.add(name)
        else:
            widths[name] = prod(np.shape(plain)[1:])
    spanned = set()
    for names in terms:
        varied = [name for name in names if name in categorical and widths[name]]
        _check_count(prod(widths[name] + 1 for name in varied))
        numeric = frozenset(names) - categorical
        for size in range(len(varied) + 1):
            spanned |= {numeric.union(subset) for subset in combinations(varied, size)}
    return sum(prod(widths[name] for name in part) for part in spanned)


def _check_count(n_terms: int) -> None:
    if not 0 < n_terms <= MOST_TERMS:
        raise TopicdriftError(f"The formula makes {n_terms:,} terms, not 1 to {MOST_TERMS:,}.")


def _expressions(formula: SimpleFormula, method: str) -> list[str]:
    factors = (factor for term in formula for factor in term.factors)
    return list(dict.fromkeys(one.expr for one in factors if one.eval_method.value == method))


def _check_categories(name: str, values: pl.Series) -> None:
    """Text is taken for categories, which is seldom meant if it is mostly numbers."""
    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        return
    levels = values.unique(maintain_order=True).cast(pl.String)
    if len(levels) == 1:
        raise TopicdriftError(f"{name!r} is {levels[0]!r:.40} for every document that is used.")
    if values.dtype == pl.String:
        numbers = levels.str.contains(r"^[-+$€£]?[0-9.,]*[0-9] ?%?$")
        if 2 * numbers.sum() > len(levels):
            other = first_non_number(levels)
            cause = f"{other!r:.40} is no plain number" if other else "it is stored as text"
            raise TopicdriftError(
                f"{name!r} looks like numbers, but {cause}. Make it a column of numbers, or write "
                f"C({name}) for categories."
            )
        if len(gaps := levels.filter(levels.str.to_lowercase().is_in(MISSING))):
            notice(f"In {name!r}, {gaps[0]!r} counts as a category. Leave missing values blank.")
    if len(levels) > MOST_TERMS:
        raise TopicdriftError(
            f"{name!r} has {len(levels):,} categories, and a formula takes {MOST_TERMS:,} terms."
        )


def _refuse_skipped_levels(encoded: Mapping[str, Any]) -> None:
    """Formulaic takes such a name for one of its own, and would drop the column without a word."""
    for name, (_, state) in encoded.items():
        if odd := [one for one in state.get("categories", []) if str(one).startswith("__")]:
            raise TopicdriftError(
                f"Rename the category {odd[0]!r:.40} of {name}: none may start with __."
            )


def _array(values: pl.Series) -> np.ndarray | pd.Categorical:
    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        return values.to_numpy(writable=True)
    levels = values.unique().sort().cast(pl.String)
    if values.dtype == pl.String:  # The first is the reference, and R's order ignores case.
        levels = levels.gather(levels.str.to_lowercase().arg_sort())
    codes = values.cast(pl.String).cast(pl.Enum(levels)).to_physical().cast(pl.Int32)
    return pd.Categorical.from_codes(codes.to_numpy(), levels.to_list())


def _cause(error: Exception) -> str:
    """The first line; formulaic goes on to draw the formula with colour codes."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".") + "."
