"""Works out what each mention stands for: a sum, a date, a number, a person or a place."""
