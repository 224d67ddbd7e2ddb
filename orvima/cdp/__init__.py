"""The Chrome DevTools Protocol on Trio, and the browsers that speak it."""
