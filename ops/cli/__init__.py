"""The `chessboard` command. Heavy imports stay inside the commands, so `--help` is quick."""
