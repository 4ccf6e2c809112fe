"""Compare configurations of a system over one corpus, and read where they disagree."""

__version__ = "0.1.0"
