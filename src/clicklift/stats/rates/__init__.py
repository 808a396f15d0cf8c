"""Rates of many ads, of clicks and of conversions: pooling, ranking, drift and forecasts.

- Click rates are a `mixture` of Betas, from a `pooled` prior with room for `outliers`. `ranking`
  finds the best, `predictive` forecasts each ad's clicks, and `totals` those of all together.
- `daily` has the rows by ad and day, from which `present` tells stopped, changed and fading ads.
- `drift` learns how levels move: it follows each `series`, perhaps by a weekly `clock`, tells
  the `shared` part, and ends in a `belief`. `history` applies that to click rates and prices.
- What a unit of spend brings is one of `yields`. `ledger` estimates them, from a `gamma_pool` and
  the drift, once the `lag` of conversions is allowed for.

A Beta(a, b) has mean mu = a / (a + b) and size nu = a + b. Its `logit` is log(a / b), and its
`variance` on that scale is taken as 1 / a + 1 / b, so each pair of values gives the other.
"""
