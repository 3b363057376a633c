"""The end bonuses: a file with a kernel for each, and the table that lists them."""
