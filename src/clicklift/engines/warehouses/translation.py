"""From the SQL in which reductions are written to a warehouse's own, through SQLGlot's tree."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

import sqlglot
from sqlglot import exp

from clicklift.engines.dialects import SparkDialect
from clicklift.engines.warehouses.clickhouse import for_clickhouse
from clicklift.engines.warehouses.spellings import CLICKHOUSE, DATABRICKS, POSTGRES, Spelling
from clicklift.errors import InputError

# Our steps must not hide the caller's tables, nor, on BigQuery, columns of the same name.
PREFIX = "clicklift_"

_TEMPLATED = {
    exp.BitLength: "bit_length",
    exp.BitwiseAnd: "bit_and",
    exp.BitwiseLeftShift: "shift_left",
    exp.BitwiseRightShift: "shift_right",
    exp.IsNan: "isnan",
    exp.Lower: "lower",
    exp.Translate: "translate",
}
_FROM_THE_START = {"kind": "ROWS", "start": "UNBOUNDED", "start_side": "PRECEDING"}


class Source(NamedTuple):
    sql: str  # in the warehouse's own dialect
    columns: Sequence[str]


class Translator:
    def __init__(self, spelling: Spelling) -> None:
        self.spelling, self.templates = spelling, spelling.templates
        self.dialect = sqlglot.Dialect.get_or_raise(spelling.names[0])
        self._generator = self.dialect.generator(identify=True, comments=False)
        self._mark = f"source_{uuid4().hex}_"
        self._trees: dict[str, tuple[Any, list[str]]] = {}

    def identifier(self, name: str) -> str:
        if self.spelling.backslashes:
            return f"`{_escaped(name)}`"
        return self._text(exp.to_identifier(name))

    def translated(
        self, sql: str, sources: Mapping[str, Source], *, pretty: bool = False
    ) -> tuple[str, list[str]]:
        """Return a query, with each of the `sources` written in, and the names of its columns."""
        if sql not in self._trees:  # a query is run, and then shown
            self._trees[sql] = self._rewritten(sql, sources)
        tree, names = self._trees[sql]
        text = self.dialect.generate(tree, False, identify=True, comments=False, pretty=pretty)
        # The caller's own SELECT goes in last, so that nothing in it is rewritten.
        for name, source in sources.items():
            text = text.replace(f"{self._mark}{name}_", source.sql)
        return text, names

    def _rewritten(self, sql: str, sources: Mapping[str, Source]) -> tuple[Any, list[str]]:
        tree: Any = sqlglot.parse_one(sql, read="duckdb")
        names = tree.named_selects
        for node in tree.find_all(exp.Subquery):
            if isinstance(node.parent, exp.From | exp.Join) and not node.alias:
                node.set("alias", exp.TableAlias(this=exp.to_identifier(f"rows_{node.depth}")))
        if self.spelling is CLICKHOUSE:
            for_clickhouse(tree, {name: source.columns for name, source in sources.items()})
        if self.spelling is POSTGRES:
            _in_own_collation(tree)
            _in_any_locale(tree)
        nodes = list(tree.bfs())
        for node in nodes:
            _named(node, sources, self._mark)
            _grouped(node)
        for node in reversed(nodes):  # arguments first
            if (text := self._spelled(node)) is not None:
                node.replace(exp.Var(this=text))
        return tree, names

    def _text(self, node: Any) -> str:
        return self._generator.generate(node)

    def _call(self, name: str, *arguments: Any) -> str:
        return self.templates[name].format(*map(self._text, arguments))

    def _literal(self, text: str) -> str | None:
        if self.spelling.backslashes:
            return f"'{_escaped(text)}'"
        if self.spelling is DATABRICKS:
            return SparkDialect().literal(text)
        if self.spelling is POSTGRES and "\\" in text:  # a session can change what '\' means
            return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
        return None

    def _spelled(self, node: Any) -> str | None:  # noqa: C901
        """Return a node's SQL, unless SQLGlot's is right."""
        if isinstance(node, exp.Literal):
            # ClickHouse takes a large number for unsigned, which shares no type with our times.
            if node.is_int and 2**32 <= int(node.this) < 2**63 and "count" in self.templates:
                return self._call("count", node)
            return self._literal(node.this) if node.is_string else None
        if isinstance(node, exp.Anonymous) and node.name.startswith(PREFIX):
            return self._call(node.name.removeprefix(PREFIX), *node.expressions)
        if isinstance(node, exp.Anonymous) and node.name.lower() == "hash":
            return self._call("hash", exp.cast(node.expressions[0], "TEXT"))
        if (name := _TEMPLATED.get(type(node), "")) in self.templates:
            return self._call(name, *node.iter_expressions())
        if isinstance(node, exp.Greatest | exp.Least):
            text = self._text(node.this)
            for other in node.expressions:
                text = self.templates[node.key].format(text, self._text(other))
            return text
        if isinstance(node, exp.TryCast):  # most warehouses try only from text, if at all
            number = self._call("try_double", exp.cast(node.this, "TEXT"))
            if node.is_type("DOUBLE"):
                return number
            cast = exp.cast(exp.Var(this=number), node.to)
            whole = self._spelled(cast) or self._text(cast)
            return (
                f"CASE WHEN abs({number}) < {2e9 if node.is_type('INT') else 9e18} THEN {whole} END"
            )
        if (
            isinstance(node, exp.Cast)
            and node.is_type("INT", "BIGINT")
            and "whole" in self.templates
        ):
            return self._call("whole", node.this)
        if isinstance(node, exp.Add) and node.this.is_type("DATE"):  # only ever the first of 1970
            return self._call("day", node.expression)
        if isinstance(node, exp.Count) and "count" in self.templates:
            return None if isinstance(node.parent, exp.Window) else self._call("count", node)
        if isinstance(node, exp.Window):
            self._framed(node)
        return None

    def _framed(self, window: Any) -> None:
        if isinstance(window.this, exp.FirstValue):  # Redshift has no default frame
            window.set("spec", exp.WindowSpec(**_FROM_THE_START, end="CURRENT ROW"))
        if "partition" in self.templates:
            keys = [self._call("partition", key) for key in window.args.get("partition_by") or ()]
            window.set("partition_by", [exp.Var(this=key) for key in keys])

    def require_one_select(self, sql: str, about: str) -> str:
        """Return the caller's query without its last semicolon, if it can stand in brackets."""
        try:
            tokens = self.dialect.tokenize(sql)
        except sqlglot.errors.TokenError:
            raise InputError(f"{about} has a quote or a comment that is never closed.") from None
        kinds = sqlglot.TokenType
        while tokens[-1].token_type is kinds.SEMICOLON:
            sql = sql[: tokens.pop().start]
        depth = 0
        for token in tokens:
            depth += (token.token_type is kinds.L_PAREN) - (token.token_type is kinds.R_PAREN)
            if token.token_type is kinds.SEMICOLON:
                raise InputError(f"{about} has several statements. Give one SELECT.")
            if depth < 0:
                break
        if depth:
            raise InputError(f"{about} has a bracket that has no partner.")
        return sql


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\\\")
    return re.sub(r"[`'\x00-\x1f]|(?<=%)%", lambda found: f"\\x{ord(found[0]):02x}", text)


def _in_any_locale(tree: Any) -> None:
    """PostgreSQL's C locale lowers only A to Z, so the other letters sought are lowered by name."""
    for test in [one for one in tree.find_all(exp.In) if isinstance(one.this, exp.Lower)]:
        sought = "".join(x.name for one in test.expressions for x in one.find_all(exp.Literal))
        for capital in sorted({letter.upper() for letter in sought if not letter.isascii()}):
            if len(capital) == 1 and not capital.isascii() and capital.lower() != capital:
                pair = map(exp.Literal.string, (capital, capital.lower()))
                test.set("this", exp.Anonymous(this="replace", expressions=[test.this, *pair]))


def _in_own_collation(tree: Any) -> None:
    """PostgreSQL skips a partition only for a comparison in the collation of its key."""
    for node in list(tree.find_all(exp.In)):
        is_texts = node.expressions and all(one.is_string for one in node.expressions)
        if is_texts and isinstance(node.this, exp.Column) and isinstance(node.parent, exp.Not):
            node.set("this", exp.Collate(this=node.this, expression=exp.Var(this='"default"')))


def _named(node: Any, sources: Mapping[str, Source], mark: str) -> None:
    """Give every relation's name our prefix."""
    if isinstance(node, exp.Table):
        if node.name in sources:
            if not node.alias:
                node.set("alias", exp.TableAlias(this=exp.to_identifier(PREFIX + node.name)))
            node.set("this", exp.Var(this=f"{mark}{node.name}_"))
        else:
            node.set("this", exp.to_identifier(PREFIX + node.name))
    elif isinstance(node, exp.TableAlias):
        node.set("this", exp.to_identifier(PREFIX + node.name))
    elif isinstance(node, exp.Column) and node.table:
        node.set("table", exp.to_identifier(PREFIX + node.table))


def _grouped(node: Any) -> None:
    """Group by position. Warehouses differ on ALL, and on what a name or a constant there means."""
    if not isinstance(node, exp.Group) or node.parent_select is None:
        return
    selected = [one.unalias() for one in node.parent_select.selects]
    keys = node.expressions
    if node.args.pop("all", None):
        keys = [one for one in selected if not one.find(exp.AggFunc)]
    keys = [
        selected[int(key.this) - 1] if key.is_int and key.parent is node else key for key in keys
    ]
    keys = [key for key in keys if key.find(exp.Column)] or keys
    placed = [
        exp.Literal.number(selected.index(key) + 1) if key in selected else key for key in keys
    ]
    node.set("expressions", placed)
