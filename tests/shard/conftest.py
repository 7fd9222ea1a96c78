from tests.support.commands import chessboard

__all__ = ["chessboard"]
