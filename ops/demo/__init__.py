"""The demo: stories told on a throwaway stack, and checked against what it then holds."""
