"""Provides each command as a plain function."""
