"""The `whatsapp` toolset: WhatsApp Web, worked in a tab as a person would work it."""
