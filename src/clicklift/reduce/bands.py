"""The two banded keys of the counts table, in SQL.

A covariate is rounded toward zero to a power of two. Revenue is rounded down to one significant
digit, so that a cap is a round number.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from clicklift.data.arrays import Floats
from clicklift.data.cells import BAND_SLACK

_MISSING = 1
_OFFSET = 2_000  # more than any exponent, so that a code has its value's sign


def _exponent(value: str, base: int) -> str:
    return f"floor(ln({value}) * {1 / math.log(base):.17e} + {BAND_SLACK})"


def covariate_code(value: str) -> str:
    """Return SQL for a whole number that tells a DOUBLE's `covariate_band`, and is never NULL."""
    return (
        f"CASE WHEN {value} = 0 THEN 0 "
        f"WHEN {value} > 0 THEN {_OFFSET} + CAST({_exponent(value, 2)} AS INT) "
        f"WHEN {value} < 0 THEN -{_OFFSET} - CAST({_exponent(f'-({value})', 2)} AS INT) "
        f"ELSE {_MISSING} END"
    )


def covariate_bands(codes: ArrayLike) -> Floats:
    code = np.asarray(codes).astype(np.int64)
    return np.where(code == _MISSING, np.nan, np.ldexp(1.0 * np.sign(code), abs(code) - _OFFSET))


def revenue_code(value: str) -> str:
    """Return SQL for a whole number that tells a DOUBLE's `revenue_band`, and is never NULL."""
    exponent = _exponent(value, 10)
    digit = f"floor({value} / power(10, {exponent}) + {BAND_SLACK})"
    code = f"CAST(10 * {exponent} + {digit} AS INT)"
    return f"CASE WHEN {value} >= {1 - BAND_SLACK} THEN {code} ELSE 0 END"


def revenue_bands(codes: ArrayLike) -> Floats:
    exponent, digit = np.divmod(np.asarray(codes).astype(np.int64), 10)
    # A hair under 1,000, the logarithm may round up where the digit does not.
    return np.where((digit == 0) & (exponent > 0), 1, digit) * 10.0**exponent
