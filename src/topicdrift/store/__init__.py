"""Versioned folders of immutable parts, committed atomically. Knows no model."""
