"""From an experiment's counts to what the campaign caused, and what to do about it.

`analyze` checks its `settings`, and `findings` then calls on the folders in turn: `design`,
`effect`, `clicks` and `money`. They fill in `figures`, which is made of `parts`. From those plain
figures, `rule` decides and `describe` finds the words.
"""
