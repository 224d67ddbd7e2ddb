"""The Acme site, the simulator that browses it with no browser, and the recipes for it."""

# Where the simulator finds the site. No real host can have this name.
ORIGIN = "https://acme.test"
