"""Normalises entities: it finds the amount, date, number, person or place that each means."""

# Each field with its type, in the order of a table's columns.
FIELDS = {
    "value": str,
    "amount": float,
    "amount_to": float,
    "currency": str,
    "current": str,
    "code": str,
}
