"""The models that read prompts: on a server, on this computer, or by copy and paste."""
