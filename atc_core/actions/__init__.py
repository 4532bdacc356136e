"""What a user can do. The pages and the command line both call these."""
