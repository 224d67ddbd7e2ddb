"""The `whatsapp` toolset: drives WhatsApp Web in a tab, with clicks and keys."""
