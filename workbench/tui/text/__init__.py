"""Texts on their way to the screen: laid out, marked, wrapped and scrolled. Nothing here knows of widgets."""
