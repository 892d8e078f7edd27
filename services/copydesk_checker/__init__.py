"""The checker: rules in code, then model judges, one domain to a subject."""
