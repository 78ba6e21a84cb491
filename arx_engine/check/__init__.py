"""What a change to the repository means for the journal."""
