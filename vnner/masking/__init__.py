"""Writes text and files again with their entities hidden. No message here may quote them.

`files` picks the code for a file's format, which cuts it into `passages`. `masker` asks `finder`
what to hide in each, adds the `repeats`, and takes placeholders from `pseudonyms`.
"""
