"""The browser edition: a JupyterLite beside the site."""
