"""A small back office for the Django admin to show, with inlines, list editing and bulk actions."""
