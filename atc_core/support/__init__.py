"""What every layer uses: errors, paths, processes and wording."""
