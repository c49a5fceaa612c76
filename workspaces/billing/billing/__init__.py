"""Invoices and subscription periods. Money is always a whole number of cents."""
