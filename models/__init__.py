"""The method: arrays in, typed values out."""
