"""Plots of the result files that berth-bench writes."""
