"""The web servers of `vnner label` and `vnner serve`, and their pages in `static/`."""
