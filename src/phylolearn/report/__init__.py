"""Results for people: tables in LaTeX, the account of the inputs, and the page."""
