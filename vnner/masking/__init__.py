"""Writing a file again with its entities hidden. No message here may quote the file."""
