"""The two banded keys of the counts table, in SQL.

A covariate is rounded toward zero to a power of 10^(1/6). Revenue is rounded down to one
significant digit, so that a cap is a round number. A loss is 0.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from clicklift.data.arrays import Floats
from clicklift.data.cells import BAND_SLACK, BANDS_PER_TEN
from clicklift.sources.amounts import steady

_MISSING = 1
_LEAST = -6  # revenue's exponent. Anything smaller is what rounding left of a refund
_OFFSET = 2_000  # more than any exponent, so that a code has its value's sign


def _exponent(value: str, per_ten: int) -> str:
    return f"floor(ln({value}) * {per_ten / math.log(10):.17e} + {BAND_SLACK})"


def covariate_code(value: str) -> str:
    """Return SQL for a whole number that tells a DOUBLE's `covariate_band`, and is never NULL."""
    above, below = (_exponent(size, BANDS_PER_TEN) for size in (value, f"-({value})"))
    return (
        f"CASE WHEN {value} = 0 THEN 0 "
        f"WHEN {value} > 0 THEN {_OFFSET} + CAST({above} AS INT) "
        f"WHEN {value} < 0 THEN -{_OFFSET} - CAST({below} AS INT) "
        f"ELSE {_MISSING} END"
    )


def covariate_bands(codes: ArrayLike) -> Floats:
    code, place = np.unique(np.asarray(codes).astype(np.int64), return_inverse=True)
    # A power's last digit depends on the processor.
    edges = steady(np.sign(code) * 10 ** ((abs(code) - _OFFSET) / BANDS_PER_TEN))
    return np.where(code == _MISSING, np.nan, edges)[place]


def revenue_code(value: str) -> str:
    """Return SQL for a whole number that tells a DOUBLE's `revenue_band`, and is never NULL."""
    exponent = _exponent(value, 1)
    digit = f"floor({value} / power(10, {exponent}) + {BAND_SLACK})"
    code = f"CAST(10 * {exponent} + {digit} + {-10 * _LEAST} AS INT)"
    return f"CASE WHEN {value} >= {(1 - BAND_SLACK) * 10.0**_LEAST:.9e} THEN {code} ELSE 0 END"


def revenue_bands(codes: ArrayLike) -> Floats:
    exponent, digit = np.divmod(np.asarray(codes).astype(np.int64), 10)
    # A hair under 1,000, the logarithm may round up where the digit does not.
    digit, exponent = np.where((digit == 0) & (exponent > 0), 1, digit), exponent + _LEAST
    # Dividing gives the double that 0.3 is read as, where 3 * 0.1 does not.
    return np.asarray(digit * 10.0 ** exponent.clip(0) / 10.0 ** (-exponent).clip(0))
