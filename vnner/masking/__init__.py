"""Writing text and files again with their entities hidden. No message here may quote them."""
