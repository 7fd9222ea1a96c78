"""The benchmarks behind `make bench`. They are not part of the installed package."""
