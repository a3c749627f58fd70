"""The running service as its library grows tenfold: `python -m benchmarks.scale`."""
