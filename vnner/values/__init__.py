"""Works out what each mention stands for: a sum, a date, a number, a person or a place."""

# Each field with its type, in the order of a table's columns.
FIELDS = {
    "value": str,
    "amount": float,
    "amount_to": float,
    "currency": str,
    "current": str,
    "code": str,
}
