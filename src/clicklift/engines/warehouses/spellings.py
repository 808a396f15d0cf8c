"""What each warehouse spells in its own way, where SQLGlot does not already know.

A template's {0} and {1} are its arguments. Times are epoch microseconds.
"""

from collections.abc import Mapping
from typing import NamedTuple

from clicklift.engines.columns import Kind

_NUMBER = r"'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9][0-9]?)? *$'"


class Spelling(NamedTuple):
    title: str
    names: tuple[str, ...]  # SQLGlot's first, then those in URLs and of drivers' modules
    driver: str  # to install
    kinds: Mapping[Kind, str]  # a pattern for the types that its driver reports
    templates: Mapping[str, str]
    describe: str = ""  # a query's names and types as rows, where drivers do not report them well
    backslashes: bool = False  # in names too. Its usual driver also turns %% into %.
    repeats_steps: bool = False  # it computes a WITH part again at each use
    bills_once: bool = False  # for each column that a query names, however often it reads it
    group: str = r"\\\1"  # turns a group's number into its name in a replacement


_USUAL = {
    "read_other": "CAST({0} AS STRING)",
    "read_decimal": "CAST({0} AS DOUBLE PRECISION)",
    "quotient": "(({0}) / {1})",
    "bit_length": "(8 * octet_length({0}))",
    "lower": "lower({0})",
    "ascii_lower": "lower({0})",
    "hash": "hash({0})",
    "day": "(DATE '1970-01-01' + {0})",
    "try_double": "TRY_CAST({0} AS DOUBLE)",
    # Some give NULL if either is, and others skip it.
    "greatest": "coalesce(greatest({0}, {1}), {0}, {1})",
    "least": "coalesce(least({0}, {1}), {0}, {1})",
    "substitute": "regexp_replace({0}, {1}, {2})",
    "moment_date": "DATE {0}",
    "moment_local_time": "TIMESTAMP {0}",
}
_SKIPPING_NULLS = {"greatest": "greatest({0}, {1})", "least": "least({0}, {1})"}
_POSTGRES_KINDS = {
    Kind.TEXT: "25|1042|1043",
    Kind.INTEGER: "20|21|23",
    Kind.FLOAT: "700|701",
    Kind.BOOLEAN: "16",
    Kind.DATE: "1082",
    Kind.LOCAL_TIME: "1114",
    Kind.INSTANT: "1184",
}
_NAMED_KINDS = {
    Kind.TEXT: r"string|(var)?char\b.*",
    Kind.INTEGER: "(tiny|small|big)?int(eger|64)?",
    Kind.FLOAT: "float(64)?|real|double",
    Kind.BOOLEAN: "bool(ean)?",
    Kind.DATE: "date",
}
# A double holds a microsecond exactly until 2100, and is several times as quick as a numeric.
_POSTGRES_MICROS = "CAST(date_part('epoch', {}) * 1000000 AS BIGINT)"
_POSTGRES_TIME = "to_timestamp(CAST({0} AS DOUBLE PRECISION) / 1000000)"
_POSTGRES_FINITE = f"CASE WHEN isfinite({{0}}) THEN {_POSTGRES_MICROS.format('{0}')} END"

POSTGRES = Spelling(
    "PostgreSQL",
    ("postgres", "postgresql", "psycopg", "psycopg2", "pg8000"),
    "psycopg[binary]",
    _POSTGRES_KINDS,
    _USUAL
    | _SKIPPING_NULLS
    | {
        # Bytes are compared, whatever the column's collation. That is exact, and quicker too.
        "read_text": 'CAST({0} AS TEXT) COLLATE "C"',
        "read_other": 'CAST({0} AS TEXT) COLLATE "C"',
        # A product that is too small for a double is an error there, and not 0.
        "read_float": "CASE WHEN abs({0}) < 1e-70 THEN 0 ELSE {0} END",
        "lower": 'lower(({0}) COLLATE "default") COLLATE "C"',
        "shift_left": "({0} << CAST({1} AS INT))",
        "isnan": "({0} = 'NaN')",
        "hash": "hashtext({0})",
        "try_double": f"CASE WHEN octet_length({{0}}) < 150 AND {{0}} ~ {_NUMBER} "
        "THEN CAST({0} AS DOUBLE PRECISION) END",
        "matches": "(({0}) ~ {1})",
        "substitute": "regexp_replace({0}, {1}, {2}, 'g')",
        "micros_instant": _POSTGRES_FINITE,
        "micros_local_time": _POSTGRES_FINITE,
        "micros_date": _POSTGRES_FINITE,
        "to_utc": _POSTGRES_MICROS.format(f"timezone({{1}}, timezone('UTC', {_POSTGRES_TIME}))"),
        "to_local": _POSTGRES_MICROS.format(f"timezone({{1}}, {_POSTGRES_TIME})"),
        "moment_instant": "TIMESTAMPTZ {1}",
    },
)

_REDSHIFT_MICROS = "datediff(microsecond, TIMESTAMP '1970-01-01 00:00:00', {})"
# Its dateadd takes only 32 bits.
_REDSHIFT_TIME = (
    "dateadd(microsecond, CAST(({0}) % 60000000 AS INT), "
    "dateadd(minute, CAST(({0}) / 60000000 AS INT), TIMESTAMP '1970-01-01 00:00:00'))"
)

REDSHIFT = Spelling(
    "Redshift",
    ("redshift", "redshift_connector"),
    "sqlalchemy-redshift psycopg2-binary",
    _POSTGRES_KINDS,
    _USUAL
    | _SKIPPING_NULLS
    | {
        "read_other": "CAST({0} AS VARCHAR(MAX))",
        "read_float": POSTGRES.templates["read_float"],
        "hash": "fnv_hash({0})",
        "read_boolean": "CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END",
        "shift_left": POSTGRES.templates["shift_left"],
        "isnan": POSTGRES.templates["isnan"],
        "try_double": POSTGRES.templates["try_double"],
        "matches": POSTGRES.templates["matches"],
        "micros_instant": _REDSHIFT_MICROS.format("timezone('UTC', {0})"),
        "micros_local_time": _REDSHIFT_MICROS.format("{0}"),
        "micros_date": _REDSHIFT_MICROS.format("CAST({0} AS TIMESTAMP)"),
        "to_utc": _REDSHIFT_MICROS.format(f"convert_timezone({{1}}, 'UTC', {_REDSHIFT_TIME})"),
        "to_local": _REDSHIFT_MICROS.format(f"convert_timezone('UTC', {{1}}, {_REDSHIFT_TIME})"),
        "moment_instant": "CAST({1} AS TIMESTAMPTZ)",
    },
)

_CLICKHOUSE_TIME = "fromUnixTimestamp64Micro(toInt64({0}), 'UTC')"

CLICKHOUSE = Spelling(
    "ClickHouse",
    ("clickhouse", "clickhousedb", "clickhouse_connect", "clickhouse_driver", "chdb"),
    "clickhouse-connect",
    {
        kind: rf"(LowCardinality\()?(Nullable\()?({types})\)*"
        for kind, types in {
            Kind.TEXT: "String",
            Kind.INTEGER: "U?Int(8|16|32)|Int64",  # a UInt64 shares no type with the others
            Kind.FLOAT: "Float(32|64)",
            Kind.BOOLEAN: "Bool",
            Kind.DATE: "Date(32)?",
            Kind.INSTANT: r"DateTime(64)?(\(.*\))?",
        }.items()
    },
    _USUAL
    | {
        "read_text": "CAST({0} AS Nullable(String))",
        "read_other": "CAST(toString({0}) AS Nullable(String))",
        "read_bytes": "if(isValidUTF8({0}), {0}, lower(hex({0})))",
        "read_decimal": "toFloat64({0})",
        "count": "toInt64({0})",
        "whole": "accurateCastOrNull({0}, 'Int64')",  # it may compute a CASE's unchosen branches
        "hash": "toInt64(cityHash64({0}))",
        "quotient": "intDiv({0}, {1})",
        "bit_length": "(8 * length({0}))",
        "lower": "lowerUTF8({0})",
        "translate": "translate({0}, {1}, {2})",
        "shift_left": "bitShiftLeft({0}, {1})",
        "shift_right": "bitShiftRight({0}, {1})",
        "bit_and": "bitAnd({0}, {1})",
        "day": "(toDate32('1970-01-01') + {0})",
        "try_double": "toFloat64OrNull(trim({0}))",
        "matches": "match({0}, {1})",
        "substitute": "replaceRegexpAll({0}, {1}, {2})",
        "micros_instant": "toUnixTimestamp64Micro(toDateTime64({0}, 6))",
        "micros_date": "(toInt64(toInt32(toDate32({0}))) * 86400000000)",
        "to_utc": f"toUnixTimestamp64Micro(toDateTime64(toString({_CLICKHOUSE_TIME}), 6, {{1}}))",
        "to_local": "({0} + 1000000 * toInt64(timeZoneOffset("
        f"toTimeZone({_CLICKHOUSE_TIME}, {{1}}))))",
        "moment_date": "toDate32({0})",
        "moment_instant": "toDateTime64({0}, 6, 'UTC')",
    },
    describe="DESCRIBE (SELECT * FROM {0})",
    backslashes=True,
    repeats_steps=True,
)

BIGQUERY = Spelling(
    "BigQuery",
    ("bigquery",),
    "sqlalchemy-bigquery",
    _NAMED_KINDS | {Kind.LOCAL_TIME: "datetime", Kind.INSTANT: "timestamp"},
    _USUAL
    | {
        "read_other": "nullif(format('%t', {0}), 'NULL')",  # a record or a list has no cast
        "read_decimal": "CAST({0} AS FLOAT64)",
        "partition": "CAST({0} AS STRING)",  # it cannot be a double
        "hash": "farm_fingerprint({0})",
        "quotient": "div({0}, {1})",
        "bit_length": "(8 * byte_length({0}))",
        "try_double": "SAFE_CAST({0} AS FLOAT64)",
        "matches": "regexp_contains({0}, {1})",
        "micros_instant": "unix_micros({0})",
        "micros_local_time": "unix_micros(timestamp({0}, 'UTC'))",
        "micros_date": "(unix_date({0}) * 86400000000)",
        "to_utc": "unix_micros(timestamp(datetime(timestamp_micros({0}), 'UTC'), {1}))",
        "to_local": "unix_micros(timestamp(datetime(timestamp_micros({0}), {1}), 'UTC'))",
        "moment_local_time": "DATETIME {0}",
        "moment_instant": "TIMESTAMP {1}",
    },
    backslashes=True,
    repeats_steps=True,
    bills_once=True,
)

_SNOWFLAKE_MICROS = "date_part(epoch_microsecond, {})"
_SNOWFLAKE_TIME = "to_timestamp_ntz({0}, 6)"

SNOWFLAKE = Spelling(
    "Snowflake",
    ("snowflake",),
    "snowflake-sqlalchemy",
    {
        Kind.INTEGER: "0",
        Kind.FLOAT: "1",
        Kind.TEXT: "2",
        Kind.DATE: "3",
        Kind.LOCAL_TIME: "4|8",
        Kind.INSTANT: "6|7",
        Kind.BOOLEAN: "13",
    },
    _USUAL
    | {
        "read_text": "collate({0}, '')",
        # Its division rounds to six decimals, so only what divides exactly is divided.
        "quotient": "CAST((({0}) - mod({0}, {1})) / {1} AS BIGINT)",
        "isnan": "({0} = 'NaN')",
        "matches": "regexp_like({0}, {1})",
        "micros_instant": _SNOWFLAKE_MICROS.format("{0}"),
        "micros_local_time": _SNOWFLAKE_MICROS.format("{0}"),
        "micros_date": _SNOWFLAKE_MICROS.format("CAST({0} AS TIMESTAMP_NTZ)"),
        "to_utc": _SNOWFLAKE_MICROS.format(f"convert_timezone({{1}}, 'UTC', {_SNOWFLAKE_TIME})"),
        "to_local": _SNOWFLAKE_MICROS.format(f"convert_timezone('UTC', {{1}}, {_SNOWFLAKE_TIME})"),
        "moment_local_time": "CAST({0} AS TIMESTAMP_NTZ)",
        "moment_instant": "CAST({1} AS TIMESTAMP_TZ)",
    },
)

DATABRICKS = Spelling(
    "Databricks",
    ("databricks",),
    "databricks-sqlalchemy",
    _NAMED_KINDS | {Kind.LOCAL_TIME: "timestamp_ntz", Kind.INSTANT: "timestamp"},
    _USUAL
    | _SKIPPING_NULLS
    | {
        "read_decimal": "CAST({0} AS DOUBLE)",
        "quotient": "(({0}) DIV {1})",
        "shift_left": "shiftleft({0}, CAST({1} AS INT))",
        "matches": "(({0}) RLIKE {1})",
        "micros_instant": "unix_micros({0})",
        "micros_local_time": "CAST(1000000 * "
        "CAST({0} - TIMESTAMP_NTZ '1970-01-01 00:00:00' AS DECIMAL(20, 6)) AS BIGINT)",
        "micros_date": "(unix_date({0}) * 86400000000)",
        "to_utc": "unix_micros(to_utc_timestamp(timestamp_micros({0}), {1}))",
        "to_local": "unix_micros(from_utc_timestamp(timestamp_micros({0}), {1}))",
        "moment_local_time": "TIMESTAMP_NTZ {0}",
        "moment_instant": "TIMESTAMP {1}",
    },
    describe="DESCRIBE QUERY SELECT * FROM {0}",
    repeats_steps=True,
    group=r"$\1",
)

_TRINO_MICROS = "CAST(round(to_unixtime({}) * 1000000) AS BIGINT)"
_TRINO_TIME = "from_unixtime_nanos(({0}) * 1000)"

TRINO = Spelling(
    "Trino",
    ("trino",),
    "trino",
    _NAMED_KINDS
    | {
        Kind.LOCAL_TIME: r"timestamp(\(\d+\))?",
        Kind.INSTANT: r"timestamp(\(\d+\))? with time zone",
    },
    _USUAL
    | {
        "read_text": "CAST({0} AS VARCHAR)",
        "read_other": "CASE WHEN {0} IS NOT NULL THEN format('%s', {0}) END",  # as for BigQuery
        "bit_length": "(8 * length(to_utf8({0})))",
        "shift_left": "bitwise_left_shift({0}, CAST({1} AS INTEGER))",
        "hash": "from_big_endian_64(xxhash64(to_utf8({0})))",
        "day": "date_add('day', {0}, DATE '1970-01-01')",
        "matches": "regexp_like({0}, {1})",
        "micros_instant": _TRINO_MICROS.format("{0}"),
        "micros_local_time": _TRINO_MICROS.format("with_timezone({0}, 'UTC')"),
        "micros_date": "(date_diff('day', DATE '1970-01-01', {0}) * 86400000000)",
        "to_utc": _TRINO_MICROS.format(
            f"with_timezone(CAST(at_timezone({_TRINO_TIME}, 'UTC') AS TIMESTAMP(6)), {{1}})"
        ),
        "to_local": _TRINO_MICROS.format(
            f"with_timezone(CAST(at_timezone({_TRINO_TIME}, {{1}}) AS TIMESTAMP(6)), 'UTC')"
        ),
        "moment_instant": "TIMESTAMP {1}",
    },
    repeats_steps=True,
    group=r"$\1",
)

SPELLINGS = (POSTGRES, CLICKHOUSE, BIGQUERY, SNOWFLAKE, REDSHIFT, DATABRICKS, TRINO)
