"""What several services need of stored sources: snapshots, the cache folder and unread files."""
