"""The cine viewer. It runs in the browser, and calls the server only to report an edit."""
