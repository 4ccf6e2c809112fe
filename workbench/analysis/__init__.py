"""Selections, comparisons and audits of arms."""
