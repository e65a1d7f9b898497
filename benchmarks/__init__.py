"""Measurements that the docs report."""
