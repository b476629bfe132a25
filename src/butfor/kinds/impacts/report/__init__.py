"""The attribution report: its page, figures, tables, results and terminal summary."""
