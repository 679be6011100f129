"""What the end-to-end tests share. It needs the standard library and pytest, nothing more."""
