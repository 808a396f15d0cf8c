"""How each kind of column is read: arms, amounts, times, ids and segments."""
