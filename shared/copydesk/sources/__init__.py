"""Sources outside any one service: finding their files, their stored snapshots, and whose they are."""
