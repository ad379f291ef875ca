"""The recipe of the bundled model. `make general` runs its steps in order."""
