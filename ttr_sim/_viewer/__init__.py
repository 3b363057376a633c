"""Replays and browser play: the file, the frames that a page shows, the pages and the server."""
