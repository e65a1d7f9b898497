"""Synthetic clips with known answers."""
