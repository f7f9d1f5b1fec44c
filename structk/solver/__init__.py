"""The dual problems: a row source in, coefficients out. Private."""
