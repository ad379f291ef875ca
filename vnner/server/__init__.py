"""Provides the web servers of `vnner label` and `vnner serve`. Their pages are in `static/`."""
