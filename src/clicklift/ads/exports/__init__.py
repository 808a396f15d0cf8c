"""Reading an ad platform's export as it comes. `read` takes these steps, to give a `report`.

1. Put the cells in a `grid`, and find its `columns` by their `headings` and the `vocabulary`.
2. Leave out the `totals`, and read the `figures`, the `money` and the `conversions`.
3. Give each row its ad by `naming`, and count `repeats` and `splits` once.
4. Word the `checks`. Several files end in `merging`.
"""
