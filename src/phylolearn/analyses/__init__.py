"""One module a question. Each declares an ANALYSIS, which the rules and the report both read."""
