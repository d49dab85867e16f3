"""Calls → plain values, in a confined process."""
