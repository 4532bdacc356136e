"""Loading and running the folders that training writes."""
