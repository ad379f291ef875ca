"""Times vnner and its peers on text that none of them has seen. Run it on a quiet machine."""
