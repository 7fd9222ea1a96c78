"""What `status`, `doctor` and `verify` find out."""
