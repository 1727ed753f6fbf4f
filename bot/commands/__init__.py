"""One module a feature. Every `Feature` defined here is loaded: see docs/extending.md."""
