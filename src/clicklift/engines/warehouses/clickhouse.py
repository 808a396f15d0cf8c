"""Where ClickHouse departs from SQL. Settings undo some of it, but a read-only account has none."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlglot import exp

_MOST_EQUALITIES = 2  # it turns more of them back into an IN


def for_clickhouse(tree: Any, sources: Mapping[str, Sequence[str]]) -> None:
    """Rewrite a query in place. `sources` has the names of each source's columns."""
    _as_equalities(tree)
    _with_double_bounds(tree)
    _respecting_nulls(tree)
    _with_values_in_arrays(tree)
    _as_standard(tree, sources)


def _as_standard(tree: Any, sources: Mapping[str, Sequence[str]]) -> None:
    """An alias hides the column of its name there, and an outer join fills in 0 or '' for NULL."""
    known = dict(sources)
    for step in tree.ctes:
        known[step.alias] = _names(step.this, known)
    for select in list(tree.find_all(exp.Select)):
        relations = _relations(select)
        owners = {name: one.alias_or_name for one in relations for name in _names(one, known)}
        order = select.args.get("order")
        for column in select.find_all(exp.Column):
            is_own = column.parent_select is select and not column.table
            is_result = column.find_ancestor(exp.Order, exp.Window, exp.Select) is order
            if is_own and column.name in owners and not is_result:
                column.set("table", exp.to_identifier(owners[column.name]))
        for place, join in enumerate(select.args.get("joins") or (), 1):
            sides = {"LEFT": [relations[place]], "RIGHT": relations[:place]}
            for relation in sides.get(join.side, relations[: place + 1] * (join.side == "FULL")):
                _nullable(relation, _names(relation, known))


def _as_equalities(tree: Any) -> None:
    """It skips a partition where a function of its key equals a text, but not for an IN."""
    for test in list(tree.find_all(exp.In)):
        if not (test.expressions and all(isinstance(one, exp.Lower) for one in test.expressions)):
            continue
        texts = {one.this.name.lower(): one for one in test.expressions}
        blanked = test.this.find(exp.Coalesce)
        if blanked and "" not in texts and len(texts) <= _MOST_EQUALITIES:
            filled = blanked.replace(blanked.this).is_(exp.null()).not_()
            test.replace(exp.paren(exp.or_(*map(test.this.eq, texts.values())).and_(filled)))


def _with_double_bounds(tree: Any) -> None:
    """A double and a large whole number share no type there, which `least` needs."""
    for least in tree.find_all(exp.Least):
        if (cast := least.this.find(exp.Cast)) and cast.is_type("DOUBLE"):
            for bound in (one for one in least.expressions if one.is_int):
                bound.replace(exp.cast(bound, "DOUBLE"))


def _respecting_nulls(tree: Any) -> None:
    """Its first value is otherwise the first that is not NULL."""
    for first in list(tree.find_all(exp.FirstValue)):
        first.replace(exp.RespectNulls(this=first.copy()))


def _with_values_in_arrays(tree: Any) -> None:
    """SQLGlot writes VALUES as a union, and it gives up planning one of a thousand parts."""
    for values in list(tree.find_all(exp.Values)):
        each = exp.Anonymous(this="arrayJoin", expressions=[exp.array(*values.expressions)])
        columns = [
            exp.func("tupleElement", "listed", place, dialect="clickhouse").as_(name)
            for place, name in enumerate(values.alias_column_names, 1)
        ]
        rows = exp.select(each.as_("listed")).subquery(f"{values.alias}_rows")
        values.replace(exp.select(*columns).from_(rows).subquery(values.alias))


def _relations(select: Any) -> list[Any]:
    first = select.args.get("from_")
    return [one.this for one in (first, *(select.args.get("joins") or ())) if one]


def _names(node: Any, known: Mapping[str, Sequence[str]]) -> list[str]:
    if node.alias_column_names:
        return list(node.alias_column_names)
    if isinstance(node, exp.Table):
        return list(known[node.name])
    if not isinstance(node, exp.Select):
        return _names(node.this, known)
    names = []
    for one in node.selects:
        starred = [r for r in _relations(node) if one.text("table") in ("", r.alias_or_name)]
        every = [name for r in starred for name in _names(r, known)] if one.is_star else []
        names += every or [one.output_name]
    return names


def _nullable(relation: Any, names: Sequence[str]) -> None:
    inner = exp.Select()
    outer = relation.replace(exp.Subquery(this=inner))
    outer.set("alias", exp.TableAlias(this=exp.to_identifier(relation.alias_or_name)))
    for name in names:
        column = exp.column(name, relation.alias_or_name)
        inner.append(
            "expressions", exp.alias_(exp.Anonymous(this="toNullable", expressions=[column]), name)
        )
    inner.set("from_", exp.From(this=relation))
