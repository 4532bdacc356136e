"""`few-shot`: a linear model that is fitted on one round's demonstrations."""
