"""Reading a project's code for the rules: comments, imports, manifests and shell commands. Nothing here runs any."""
