"""The browser page: a mirror of any session, and the controls of the sandbox."""
