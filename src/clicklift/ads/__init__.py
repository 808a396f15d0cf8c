"""Questions about an ad platform's report, with a folder for each: `ctr`, `cpa` and `forecast`.

In each folder, `__init__` has the public function and its result, `findings` the result's fields,
and `describe` its displays. The other modules there work out the figures.

The three share the rest: `options`, the `result`'s parts, `wording` and `cautions`.
`inputs` turns what the user gave into an `AdReport`, which `exports` reads from a platform's file,
and `models` fits its click rates and conversions with `stats.rates`.
"""
