"""The ways out of a page that its tab's Fetch domain does not cover: sockets, workers and the extension's new tabs."""
