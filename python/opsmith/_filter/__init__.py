"""Predicates, packed masks, and the rows of arrays and tables. No table library is imported here."""
