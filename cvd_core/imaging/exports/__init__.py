"""What a study and its mask are written as."""
