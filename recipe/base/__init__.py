"""The recipe of `base`. `make base` runs its steps in order."""
