"""From documents to suggestions: spans, rounds, votes and the tally."""
