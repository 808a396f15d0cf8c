"""Reading orders by one set of rules, for logs, user tables and sales by region."""
