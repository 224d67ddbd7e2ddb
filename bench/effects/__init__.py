"""The gate, measured on real apps by what their storage did."""
