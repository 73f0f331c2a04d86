"""What the text says of each character, once who is who is settled."""
