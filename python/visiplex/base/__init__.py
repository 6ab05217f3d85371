"""What every other package shares: errors, limits, results, output files and processes."""
