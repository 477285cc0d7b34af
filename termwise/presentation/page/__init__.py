"""The report: one offline page, and the template, style and script that make it."""
