"""Looking into the server's streams, deleting from them and backing them up."""
