"""Tables, figures, the report and the summary, all made from findings."""
