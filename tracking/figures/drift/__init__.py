"""Pictures of drift: its episodes, their causes, the model's updates and the search for a fix."""
