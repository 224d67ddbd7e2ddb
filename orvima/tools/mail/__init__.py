"""The `mail` toolset: SMTP and IMAP, over verified TLS."""
